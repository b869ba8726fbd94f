#include "experiment/node.hpp"

#include <algorithm>

#include "matchbench/rate.hpp"

namespace matchbench {

Location YamlPlace::location(std::size_t width) const {
  constexpr std::size_t longest_quoted = 2000;  // Each location holds a copy.
  if (!source) return {};
  Location where{source->name, line + 1, column + 1, width};
  if (line < source->lines.size() && source->lines[line].size() <= longest_quoted) {
    where.text = source->lines[line];
  }
  return where;
}

const Node& Node::operator[](std::string_view name) const {
  static const Node absent;
  const auto found = std::ranges::find(items, name, &Node::key);
  return is_map() && found != items.end() ? *found : absent;
}

Location Node::where() const { return place.location(text.size() + (quoted ? 2 : 0)); }

Location Node::key_where() const {
  return key_place.source ? key_place.location(key.size() + (key_quoted ? 2 : 0)) : where();
}

std::optional<double> Node::number() const { return is_scalar() ? std::optional(value) : std::nullopt; }

std::optional<std::uint64_t> Node::integer() const { return mb::parse_number<std::uint64_t>(text); }

std::optional<bool> Node::flag() const { return is_scalar() ? std::optional(text == "true") : std::nullopt; }

std::span<const Node> Node::list() const {
  if (kind == Kind::list || kind == Kind::absent) return items;
  return {this, 1};
}

std::vector<std::string> Node::texts() const {
  std::vector<std::string> all;
  for (const Node& item : list()) all.push_back(item.text);
  return all;
}

std::vector<double> Node::numbers() const {
  std::vector<double> all;
  for (const Node& item : list()) all.push_back(item.value);
  return all;
}

std::map<std::string, std::string> Node::texts_by_key() const {
  std::map<std::string, std::string> all;
  for (const Node& item : items) all.emplace(item.key, item.text);
  return all;
}

}  // namespace matchbench
