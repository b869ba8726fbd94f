// What the experiment file may hold. Each key is declared once, and that declaration checks the file,
// resolves its paths and gives the JSON Schema.
#pragma once

#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "experiment/node.hpp"
#include "host/plugins.hpp"

namespace matchbench {

namespace shape {
struct Key;
}

/// Made by the functions of namespace `shape`.
struct Shape {
  enum class Type {
    text,
    flag,
    integer,
    number,
    rate,
    duration,
    size,
    choice,
    path,
    pattern,
    list,
    named,
    record,
    one_of
  };
  static constexpr double unbounded = std::numeric_limits<double>::infinity();

  Type type = Type::text;
  double min = -unbounded, max = unbounded;  ///< Inclusive: of a number, or of how many items there are.
  std::vector<std::string> choices;
  std::vector<Shape> parts;  ///< The one shape of a list's or a map's items, or the alternatives.
  std::vector<shape::Key> keys;
  std::optional<PluginKind> plugin;
};

namespace shape {

struct Key {
  std::string name;
  Shape shape;
  std::string help;  ///< A summary, and then a paragraph on each further line. The manual is made from it.
  bool required = false;
};

/// For the last member of a Key.
inline constexpr bool required = true;

Shape text();
Shape flag();
Shape integer(double min = 0, double max = Shape::unbounded);  ///< `1e6` is one, and `010` is ten.
Shape number(double min = -Shape::unbounded, double max = Shape::unbounded);
Shape rate();      ///< An exact decimal from 0 to 1.
Shape duration();  ///< Such as `10s`.
Shape size();      ///< Such as `4GiB`.
Shape choice(std::vector<std::string> choices);
/// An existing file or folder. Checking makes its text absolute and fills in `${NAME}`.
Shape path();
/// The same, but it need not exist.
Shape pattern();
/// A single value is taken as a list of one.
Shape list(Shape item, double least = 1, double most = Shape::unbounded);
/// A map whose keys are the user's names.
Shape named(Shape item, double most = Shape::unbounded);
/// A map of these keys and no others.
Shape record(std::vector<Key> keys);
/// A record that also names a plugin under its kind, with the `options` that the plugin declares.
Shape plugin(PluginKind kind, std::vector<Key> keys = {});
/// The first alternative of the right sort: value, list or map. A record whose first key is required is
/// chosen only if that key is there.
Shape one_of(std::vector<Shape> alternatives);

/// The record that a plugin's `options` must be.
Shape options_of(const PluginInfo& plugin);

}  // namespace shape

/// Throws one InputError for the first few mistakes. Otherwise it leaves numbers parsed, flags and
/// integers in their plain spelling, and paths resolved against `folder`.
void check_shape(Node& node, const Shape& shape, const std::filesystem::path& folder, Registry& registry);

}  // namespace matchbench
