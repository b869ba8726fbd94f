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

std::string in_yaml_list(std::span<const std::string> values) {
  std::vector<std::string> items;
  for (const auto& value : values) items.push_back(in_yaml(value));
  return '[' + join(items, ", ") + ']';
}

std::string as_flags(std::string_view key, const std::string& start, std::span<const std::string> values) {
  std::vector<std::string> flags;
  for (const auto& value : values) flags.push_back(as_flag(key, start + value));
  return join(flags, " ");
}

constexpr std::string_view between_ways = "` (`";

}  // namespace

std::string in_shell(std::string_view text) { return typed(text, "_.-/=,", R"('\'')"); }

std::string as_key(std::string_view key, std::string_view name, std::string_view value) {
  return fmt::format("{}: {{{}: {}}}", key, in_yaml(name), in_yaml(value));
}

std::string as_flag(std::string_view key, std::string_view argument) {
  std::string flag(key);
  std::ranges::replace(flag, '_', '-');
  return fmt::format("--{}{}{}", flag, argument.starts_with('-') ? '=' : ' ', in_shell(argument));
}

std::string both_ways(std::string_view key, std::string_view flag) {
  return fmt::format("`{}{}{}`)", key, between_ways, flag);
}

std::string together(std::string_view first, std::string_view second) {
  const std::size_t a = first.find(between_ways);
  const std::size_t b = second.find(between_ways);
  return fmt::format("{}` and {}{} {}", first.substr(0, a), second.substr(0, b),
                     first.substr(a, first.size() - a - 2), second.substr(b + between_ways.size()));
}

std::string setting(std::string_view key, std::string_view value) {
  return both_ways(fmt::format("{}: {}", key, in_yaml(value)), as_flag(key, value));
}

std::string setting(std::string_view key, std::string_view name, std::string_view value) {
  return both_ways(as_key(key, name, value), as_flag(key, fmt::format("{}={}", name, value)));
}

std::string settings(std::string_view key, const std::vector<std::pair<std::string, std::string>>& entries) {
  std::vector<std::string> items;
  std::vector<std::string> flags;
  for (const auto& [name, value] : entries) {
    items.push_back(in_yaml(name) + ": " + in_yaml(value));
    flags.push_back(as_flag(key, fmt::format("{}={}", name, value)));
  }
  return both_ways(fmt::format("{}: {{{}}}", key, join(items, ", ")), join(flags, " "));
}

std::string list_setting(std::string_view key, std::span<const std::string> values) {
  return both_ways(fmt::format("{}: {}", key, in_yaml_list(values)), as_flag(key, join(values, ",")));
}

std::string repeated_setting(std::string_view key, std::span<const std::string> values) {
  if (values.size() == 1) return setting(key, values[0]);
  return both_ways(fmt::format("{}: {}", key, in_yaml_list(values)), as_flags(key, "", values));
}

std::string repeated_setting(std::string_view key, std::string_view name,
                             std::span<const std::string> values) {
  if (values.size() == 1) return setting(key, name, values[0]);
  return both_ways(fmt::format("{}: {{{}: {}}}", key, in_yaml(name), in_yaml_list(values)),
                   as_flags(key, std::string(name) + '=', values));
}

std::string either(std::vector<std::string> remedies) {
  std::erase(remedies, "");
  std::string all;
  for (const auto& remedy : remedies)
    all += (all.empty() ? "" : all.ends_with('?') ? " If not, " : "; or else ") + remedy;
  return all;
}

}  // namespace matchbench
