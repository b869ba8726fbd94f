// A YAML document as a tree that remembers where each part was typed. Every scalar is text until a
// Shape says otherwise, so `NO` and `007` stay what they are.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace matchbench {

struct YamlSource {
  std::string name;
  std::vector<std::string> lines;
};

struct YamlPlace {
  std::shared_ptr<const YamlSource> source;
  std::size_t line = 0, column = 0;  ///< From 0.

  Location location(std::size_t width) const;
};

/// The accessors are for a tree that has passed `check_shape`. Asking a map for a key that it lacks gives
/// an absent node, which is false, has no text and no items, and can be asked again.
struct Node {
  enum class Kind { absent, null, scalar, list, map };

  Kind kind = Kind::absent;
  std::string key;  ///< Its key, if it stands in a map.
  std::string text;
  std::vector<Node> items;  ///< Of a list or a map, in the file's order.
  double value = 0;         ///< Of a number; of a duration in seconds; of a size in bytes.
  bool quoted = false, key_quoted = false;
  bool is_path = false;
  YamlPlace place, key_place;

  std::string comment;  ///< Of a document: whole lines, each with its `#`, to write above it.

  /// For building a tree that no file holds.
  static Node of(std::string text);
  static Node of(const std::vector<std::string>& texts);
  static Node of(const std::map<std::string, std::string>& texts_by_key);
  static Node path(std::string text);  ///< Escaped, so that `${` in it starts no variable.
  static Node map() { return {.kind = Kind::map}; }
  /// Adds an item to a map, or replaces the one with this key.
  Node& set(std::string name, Node item);

  explicit operator bool() const { return kind != Kind::absent; }
  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_map() const { return kind == Kind::map; }
  const Node& operator[](std::string_view name) const;

  Location where() const;
  Location key_where() const;

  std::optional<double> number() const;
  std::optional<std::uint64_t> integer() const;  ///< For a shape that allows no negative value.
  std::optional<bool> flag() const;
  /// A list's items. A single value counts as a list of one, and an absent node as an empty list.
  std::span<const Node> list() const;
  std::vector<std::string> texts() const;
  std::vector<double> numbers() const;
  std::map<std::string, std::string> texts_by_key() const;
};

}  // namespace matchbench
