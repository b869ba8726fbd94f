#include "experiment/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <map>

#include "base/input_path.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

std::string lowered(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return lower;
}

/// A number that is not negative, and then one of `units`.
std::optional<double> parse_quantity(std::string_view text, const std::map<std::string, double>& units) {
  const std::size_t digits = text.find_last_of("0123456789.") + 1;
  const auto number = mb::parse_number<double>(text.substr(0, digits));
  const auto unit =
      units.find(lowered(text.substr(std::min(text.find_first_not_of(' ', digits), text.size()))));
  if (!number || unit == units.end() || *number < 0) return std::nullopt;
  return *number * unit->second;
}

std::string range_words(const Shape& shape) {
  constexpr double unstated = 9e18;
  const bool low = shape.min > -unstated;
  const bool high = shape.max < unstated;
  if (low && high) return fmt::format(" from {} to {}", shape.min, shape.max);
  if (low) return fmt::format(" of at least {}", shape.min);
  return high ? fmt::format(" of at most {}", shape.max) : "";
}

std::string expand_variables(const Node& node) {
  std::string path = node.text;
  for (auto at = path.find("${"); at != std::string::npos; at = path.find("${", at)) {
    if (at > 0 && path[at - 1] == '$') {
      path.erase(at, 1);
      continue;
    }
    const auto end = path.find('}', at);
    if (end == std::string::npos)
      throw InputError("`${` is never closed", node.where(), "write `$${` for the text itself");
    const std::string name = path.substr(at + 2, end - at - 2);
    const char* value = std::getenv(name.c_str());
    if (value == nullptr || *value == '\0') {
      throw InputError(fmt::format("the environment variable `{}` is not set", name), node.where(),
                       fmt::format("run `export {}=...` first", name));
    }
    path.replace(at, end + 1 - at, value);
    at += std::string_view(value).size();
  }
  return path;
}

std::string nearby_file_hint(const std::filesystem::path& missing) {
  constexpr std::size_t most_compared = 1000;
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(missing.parent_path(), error)) {
    if (names.size() == most_compared) break;
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  const std::string hint = suggestion(missing.filename().string(), names);
  return hint.starts_with("did") ? hint : "paths are relative to the experiment file";
}

void resolve_path(Node& node, bool must_exist, const std::filesystem::path& folder) {
  if (input_in_memory(node.text) != nullptr) return;
  // A link keeps its own name, which may name a system or say what the file is.
  std::filesystem::path path = folder / expand_variables(node);
  std::error_code error;
  const auto parent = std::filesystem::weakly_canonical(path.parent_path(), error);
  if (!error) path = parent / path.filename();
  if (must_exist && !std::filesystem::exists(InputPath(path).file, error)) {
    throw InputError(fmt::format("cannot find `{}`{}", path.string(), error ? ": " + error.message() : ""),
                     node.where(), nearby_file_hint(path));
  }
  node.text = path.string();
  node.is_path = true;
}

/// The plain spelling of a whole number, if that is what `text` is.
std::optional<std::string> whole_number(const std::string& text) {
  if (const auto exact = mb::parse_number<std::uint64_t>(text)) return std::to_string(*exact);
  if (const auto exact = mb::parse_number<std::int64_t>(text)) return std::to_string(*exact);
  const auto number = mb::parse_number<double>(text);
  if (!number || std::abs(*number) > 1e18 || *number != std::floor(*number)) return std::nullopt;
  return std::to_string(static_cast<std::int64_t>(*number));
}

/// Gives flags and integers their plain spelling.
bool respell(Node& node, const Shape& shape) {
  std::optional<std::string> plain;
  if (shape.type == Shape::Type::integer) {
    plain = whole_number(node.text);
  } else {
    const std::string word = lowered(node.text);
    if (word == "true" || word == "yes") plain = "true";
    if (word == "false" || word == "no") plain = "false";
  }
  if (plain) node.text = *plain;
  return plain.has_value();
}

std::optional<double> parse_value(Node& node, const Shape& shape) {
  const auto when = [](bool valid) { return valid ? std::optional(0.0) : std::nullopt; };
  switch (shape.type) {
    case Shape::Type::flag:
      return when(respell(node, shape));
    case Shape::Type::integer:
      return respell(node, shape) ? mb::parse_number<double>(node.text) : std::nullopt;
    case Shape::Type::number:
      return mb::parse_number<double>(node.text);
    case Shape::Type::rate:
      return mb::parse_rate(node.text) ? mb::parse_number<double>(node.text) : std::nullopt;
    case Shape::Type::duration:
      return parse_duration(node.text) > 0 ? parse_duration(node.text) : std::nullopt;
    case Shape::Type::size:
      return parse_size(node.text);
    case Shape::Type::choice:
      return when(std::ranges::count(shape.choices, node.text) != 0);
    case Shape::Type::text:
      return 0;
    default:
      return when(!node.text.empty());
  }
}

}  // namespace

std::optional<double> parse_duration(std::string_view text) {
  constexpr double longest = 1e9;
  const auto seconds = parse_quantity(
      text,
      {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}, {"w", 604800}});
  return seconds <= longest ? seconds : std::nullopt;
}

std::optional<double> parse_size(std::string_view text) {
  std::map<std::string, double> units{{"b", 1}};
  double power = 0;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    units[prefix] = units[prefix + "ib"] = std::pow(1024, ++power);
    units[prefix + "b"] = std::pow(1000, power);
  }
  const auto bytes = parse_quantity(text, units);
  return bytes >= 1 && bytes <= 1e18 ? bytes : std::nullopt;
}

std::string describe(const Shape& shape) {
  switch (shape.type) {
    case Shape::Type::text:
      return "text";
    case Shape::Type::flag:
      return "`true` or `false`";
    case Shape::Type::integer:
      return "a whole number" + range_words(shape);
    case Shape::Type::number:
      return "a number" + range_words(shape);
    case Shape::Type::rate:
      return "a rate from 0 to 1";
    case Shape::Type::duration:
      return "a time such as `500ms`, `10s` or `2min`";
    case Shape::Type::size:
      return "a size such as `512MiB` or `4GiB`";
    case Shape::Type::choice:
      return "`" + join(shape.choices, "` or `") + "`";
    case Shape::Type::path:
    case Shape::Type::pattern:
      return "a path";
    case Shape::Type::list:
      return "a list";
    case Shape::Type::named:
    case Shape::Type::record:
      return "a map of `key: value`";
    case Shape::Type::one_of:
      break;
  }
  std::vector<std::string> ways;
  for (const Shape& part : shape.parts) add_distinct(ways, describe(part));
  return join(ways, " or ");
}

void check_value(Node& node, const Shape& shape, const std::filesystem::path& folder) {
  const auto value = parse_value(node, shape);
  if (!value || !std::isfinite(*value) || *value < shape.min || *value > shape.max) {
    std::string help;
    if (shape.type == Shape::Type::choice) help = suggestion(node.text, shape.choices);
    if (shape.type == Shape::Type::rate) help = "write a decimal: 0.1% is 0.001 or 1e-3";
    throw InputError(fmt::format("`{}` is not {}", node.text, describe(shape)), node.where(), help);
  }
  node.value = *value;
  if (shape.type == Shape::Type::path || shape.type == Shape::Type::pattern) {
    resolve_path(node, shape.type == Shape::Type::path, folder);
  }
}

}  // namespace matchbench
