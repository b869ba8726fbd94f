#include "dataset/notes.hpp"

#include <fmt/core.h>

#include <cctype>

#include "base/text.hpp"

namespace matchbench {
namespace {

/// `text` in single quotes unless it has only letters, digits and `safe`. `quote` stands for one inside.
std::string typed(std::string_view text, std::string_view safe, std::string_view quote) {
  const auto is_safe = [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || safe.find(letter) != std::string::npos;
  };
  if (!text.empty() && text != "null" && std::ranges::all_of(text, is_safe)) return std::string(text);
  std::string quoted = "'";
  for (const char& letter : text) quoted += letter == '\'' ? quote : std::string_view(&letter, 1);
  return quoted + "'";
}

std::string in_yaml(std::string_view text) { return typed(text, "_.-/", "''"); }

std::string as_flag(std::string_view key, std::string_view argument) {
  std::string flag(key);
  std::ranges::replace(flag, '_', '-');
  return fmt::format("--{}{}{}", flag, argument.starts_with('-') ? '=' : ' ',
                     typed(argument, "_.-/=,", R"('\'')"));
}

std::string both_ways(std::string_view key, std::string_view yaml, std::string_view argument) {
  return fmt::format("`{}: {}` (`{}`)", key, yaml, as_flag(key, argument));
}

}  // namespace

std::string setting(std::string_view key, std::string_view value) {
  return both_ways(key, in_yaml(value), value);
}

std::string setting(std::string_view key, std::string_view name, std::string_view value) {
  return settings(key, {{std::string(name), std::string(value)}});
}

std::string settings(std::string_view key, const std::vector<std::pair<std::string, std::string>>& entries) {
  std::vector<std::string> items;
  std::vector<std::string> flags;
  for (const auto& [name, value] : entries) {
    items.push_back(in_yaml(name) + ": " + in_yaml(value));
    flags.push_back(as_flag(key, fmt::format("{}={}", name, value)));
  }
  return fmt::format("`{}: {{{}}}` (`{}`)", key, join(items, ", "), join(flags, " "));
}

std::string list_setting(std::string_view key, std::span<const std::string> values) {
  std::vector<std::string> items;
  for (const auto& value : values) items.push_back(in_yaml(value));
  return both_ways(key, '[' + join(items, ", ") + ']', join(values, ","));
}

std::string either(std::vector<std::string> remedies) {
  std::erase(remedies, "");
  return join(remedies, "; or else ");
}

}  // namespace matchbench
