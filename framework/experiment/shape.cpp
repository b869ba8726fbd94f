#include "experiment/shape.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace matchbench::shape {
namespace {

Shape option_shape(const OptionInfo& option) {
  switch (option.type) {
    case MB_OPTION_NUMBER:
      return number(option.min, option.max);
    case MB_OPTION_INTEGER:
      return integer(option.min, std::min(option.max, 0x1p63 - 1024));
    case MB_OPTION_FLAG:
      return flag();
    case MB_OPTION_RATE:
      return rate();
    case MB_OPTION_CHOICE:
      return choice(option.choices);
    case MB_OPTION_PATH:
    case MB_OPTION_FOLDER:
      return path();
    case MB_OPTION_NUMBERS:
      return list(number(option.min, option.max));
    default:
      return text();
  }
}

Shape container(Shape::Type type, Shape item, double least, double most) {
  Shape made{type, least, most};
  made.parts.push_back(std::move(item));
  return made;
}

}  // namespace

Shape text() { return {Shape::Type::text}; }
Shape flag() { return {Shape::Type::flag}; }
Shape integer(double min, double max) { return {Shape::Type::integer, min, max}; }
Shape number(double min, double max) { return {Shape::Type::number, min, max}; }
Shape rate() { return {Shape::Type::rate, 0, 1}; }
Shape duration() { return {Shape::Type::duration}; }
Shape size() { return {Shape::Type::size}; }
Shape choice(std::vector<std::string> choices) {
  return {.type = Shape::Type::choice, .choices = std::move(choices)};
}
Shape path() { return {Shape::Type::path}; }
Shape pattern() { return {Shape::Type::pattern}; }
Shape list(Shape item, double least, double most) {
  return container(Shape::Type::list, std::move(item), least, most);
}
Shape named(Shape item, double most) { return container(Shape::Type::named, std::move(item), 0, most); }
Shape record(std::vector<Key> keys) { return {.type = Shape::Type::record, .keys = std::move(keys)}; }
Shape one_of(std::vector<Shape> alternatives) {
  return {.type = Shape::Type::one_of, .parts = std::move(alternatives)};
}

Shape plugin(PluginKind kind, std::vector<Key> keys) {
  const std::string name(kind_name(kind));
  keys.insert(keys.begin(),
              {{name, text(), fmt::format("The {} plugin; `matchbench plugins` lists them", name), required},
               {"options", record({}), "The plugin's options; `matchbench plugins NAME` lists them"}});
  return {.type = Shape::Type::record, .keys = std::move(keys), .plugin = kind};
}

Shape options_of(const PluginInfo& plugin) {
  std::vector<Key> keys;
  keys.reserve(plugin.options.size());
  for (const OptionInfo& option : plugin.options) {
    keys.push_back({option.name, option_shape(option), option.help, !option.fallback});
  }
  return record(std::move(keys));
}

}  // namespace matchbench::shape
