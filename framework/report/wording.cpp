#include "report/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "matchbench/abi.h"

namespace matchbench {
namespace {

bool starts_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

/// The decimal places that show `digits` significant digits of a positive number.
int decimal_places(double value, int digits) {
  return std::clamp(digits - 1 - static_cast<int>(std::floor(std::log10(value))), 0, 15);
}

/// Shows two digits of what a proportion lacks to be `whole`, however close it is.
std::string proportion_text(double value, double whole, int digits) {
  const double size = std::abs(value);
  if (size == 0 || size >= whole || std::isnan(size)) return number_text(value, digits);
  return fmt::format("{:.{}f}", value,
                     std::max(decimal_places(size, digits), decimal_places(whole - size, 2)));
}

}  // namespace

std::string number_text(double value, int digits) {
  if (std::isnan(value)) return "–";
  const double size = std::abs(value);
  if (size < 1e15 && (size == std::round(size) || size >= std::pow(10, digits))) {
    return (value < 0 ? "-" : "") + with_commas(static_cast<std::uint64_t>(std::round(size)));
  }
  return fmt::format("{:.{}g}", value, digits);
}

std::string percent_text(double rate) {
  return proportion_text(100 * rate, 100, 3) + (std::isnan(rate) ? "" : "%");
}

bool is_rate(Measure measure) {
  if (measure.output == nullptr || measure.output->type < MB_OUTPUT_OF_MATED) return false;
  return measure.output->type != MB_OUTPUT_OF_CURVE || measure.output->better < 0;
}

std::string value_text(double value, Measure measure) {
  if (is_rate(measure)) return percent_text(value);
  if (measure.output != nullptr && measure.output->type == MB_OUTPUT_OF_CURVE) {
    return proportion_text(value, 1, 4);
  }
  return number_text(value);
}

std::string interval_text(const Estimate& estimate, Measure measure) {
  if (std::isnan(estimate.low) || std::isnan(estimate.high)) return "";
  return value_text(estimate.low, measure) + " to " + value_text(estimate.high, measure);
}

std::string printable(std::string_view text, std::size_t width) {
  std::string line;
  // The end is kept too, as names often differ only there.
  const std::size_t letters = letter_count(text);
  const std::size_t head = letters > width ? width / 2 : letters;
  const std::size_t tail = letters > width ? letters - (width - head - 1) : letters;
  std::size_t letter = 0;
  for (const char byte : text) {
    if (starts_letter(byte) && letter++ == head) line += "…";
    if (letter > head && letter <= tail) continue;
    line += static_cast<unsigned char>(byte) < ' ' || byte == '\x7F' ? ' ' : byte;
  }
  return line;
}

std::size_t letter_count(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_letter));
}

}  // namespace matchbench
