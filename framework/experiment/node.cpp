#include "experiment/node.hpp"

#include <algorithm>
#include <cctype>

#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

bool needs_quotes(std::string_view text) {
  return text.empty() || !std::ranges::all_of(text, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter == '/' ||
                  letter == '-';
         });
}

}  // namespace

Location YamlPlace::location(std::size_t width) const {
  constexpr std::size_t longest_quoted = 2000;  // Each location holds a copy.
  if (!source) return {};
  Location where{source->name, line + 1, column + 1, width};
  if (line < source->lines.size() && source->lines[line].size() <= longest_quoted) {
    where.text = source->lines[line];
  }
  return where;
}

Node Node::of(std::string text) {
  const bool quoted = needs_quotes(text);
  return {.kind = Kind::scalar, .text = std::move(text), .quoted = quoted};
}

Node Node::of(const std::vector<std::string>& texts) {
  Node list{.kind = Kind::list};
  for (const auto& text : texts) list.items.push_back(of(text));
  return list;
}

Node Node::of(const std::map<std::string, std::string>& texts_by_key) {
  Node node = map();
  for (const auto& [name, text] : texts_by_key) node.set(name, of(text));
  return node;
}

Node Node::path(std::string text) {
  for (auto at = text.find("${"); at != std::string::npos; at = text.find("${", at + 3))
    text.insert(at, 1, '$');
  return of(std::move(text));
}

Node& Node::set(std::string name, Node item) {
  item.key_quoted = needs_quotes(name);
  item.key = std::move(name);
  const auto found = std::ranges::find(items, item.key, &Node::key);
  (found == items.end() ? items.emplace_back() : *found) = std::move(item);
  return *this;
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
