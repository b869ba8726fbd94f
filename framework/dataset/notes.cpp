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

std::string both_ways(std::string_view key, std::string_view yaml, std::string_view argument) {
  std::string flag(key);
  std::ranges::replace(flag, '_', '-');
  return fmt::format("`{}: {}` (`--{}{}{}`)", key, yaml, flag, argument.starts_with('-') ? '=' : ' ',
                     typed(argument, "_.-/=,", R"('\'')"));
}

}  // namespace

std::string setting(std::string_view key, std::string_view value) {
  return both_ways(key, in_yaml(value), value);
}

std::string setting(std::string_view key, std::string_view name, std::string_view value) {
  return both_ways(key, fmt::format("{{{}: {}}}", in_yaml(name), in_yaml(value)),
                   fmt::format("{}={}", name, value));
}

std::string list_setting(std::string_view key, std::span<const std::string> values) {
  std::vector<std::string> items;
  for (const auto& value : values) items.push_back(in_yaml(value));
  return both_ways(key, '[' + join(items, ", ") + ']', join(values, ","));
}

}  // namespace matchbench
