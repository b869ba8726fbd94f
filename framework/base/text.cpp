#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

template <class Keep>
std::string percent_encoded(std::string_view text, const Keep& keep) {
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    encoded += keep(byte) ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

}  // namespace

std::string encode_label(std::string_view label) {
  return percent_encoded(label, [](unsigned char byte) { return byte != '%' && byte != '&' && byte != '='; });
}

std::string file_name(std::string_view name) {
  return percent_encoded(
      name, [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte == '-'; });
}

std::string csv_text(std::string_view text) {
  const bool formula = text.substr(0, 1).find_first_of("=+-@\t\r") == 0 && !mb::parse_number<double>(text);
  const auto needs_quotes = [](char letter) {
    return letter == ',' || letter == ';' || letter == '\t' || letter == '"' || letter == '\r' ||
           letter == '\n';
  };
  std::string cell = formula ? "'" : "";
  if (std::ranges::none_of(text, needs_quotes)) return cell.append(text);
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return '"' + cell + '"';
}

std::string csv_number(double value) { return std::isnan(value) ? "" : fmt::format("{}", value + 0.0); }

std::string with_commas(std::uint64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string spaced(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  for (const auto& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

}  // namespace matchbench
