#include "experiment/sections/sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/lists.hpp"
#include "base/text.hpp"

namespace matchbench {
namespace {

void require_distinct(const Node& list) {
  std::set<std::string_view> seen;
  for (const Node& item : list.list()) {
    if (!seen.insert(item.text).second)
      throw InputError(fmt::format("`{}` is listed twice", item.text), item.where());
  }
}

PluginUse with_defaults(const PluginInfo& plugin, const Node& options, Location where) {
  PluginUse use{plugin, {}, std::move(where)};
  for (const OptionInfo& option : plugin.options) {
    if (const Node& given = options[option.name]) {
      use.options[option.name] = join(given.texts(), ",");
    } else if (option.fallback && !option.fallback->empty()) {
      use.options[option.name] = *option.fallback;
    }
  }
  return use;
}

}  // namespace

PluginUse read_plugin(const Node& node, PluginKind kind, Registry& registry) {
  const Node& name = node[kind_name(kind)];
  return with_defaults(registry.find(kind, name.text, name.where()), node["options"], name.where());
}

PluginUse use_plugin(Registry& registry, const PluginInfo& plugin, const Properties& options) {
  Node given{.kind = Node::Kind::map, .key = plugin.name};
  for (const auto& [key, text] : options) given.items.push_back({Node::Kind::scalar, key, text});
  check_shape(given, shape::options_of(plugin), std::filesystem::current_path(), registry);
  return with_defaults(plugin, given, {});
}

Shape condition_shape() {
  return shape::named(
      shape::one_of({shape::list(shape::text()),
                     shape::record({{"min", shape::number(), "The least value, inclusive"},
                                    {"max", shape::number(), "The greatest value, inclusive"}})}));
}

Condition read_condition(const Node& node) {
  Condition condition;
  for (const Node& item : node.items) {
    Test& test = condition.emplace_back(Test{{item.key, item.key_where()}});
    if (!item.is_map()) {
      test.values = item.texts();
      continue;
    }
    test.min = item["min"].number();
    test.max = item["max"].number();
    if (!test.min && !test.max) throw InputError("a range needs `min`, `max` or both", item.where());
    if (test.max && test.min > test.max) throw InputError("`min` is above `max`", item["min"].where());
  }
  return condition;
}

AttributeName read_attribute(const Node& node) { return {node.text, node.where()}; }

std::vector<AttributeName> read_attributes(const Node& node) {
  require_distinct(node);
  std::vector<AttributeName> names;
  for (const Node& item : node.list()) names.push_back(read_attribute(item));
  return names;
}

Shape groupings_shape() { return shape::list(shape::list(shape::text(), 1, 8), 0, 64); }

std::vector<std::vector<AttributeName>> read_groupings(const Node& node) {
  std::vector<std::vector<AttributeName>> groupings;
  std::set<std::vector<std::string>> seen;
  for (const Node& item : node.list()) {
    if (!seen.insert(item.texts()).second) throw InputError("this grouping is listed twice", item.where());
    groupings.push_back(read_attributes(item));
  }
  return groupings;
}

std::vector<std::string> read_system_names(const Node& node, const Experiment& experiment) {
  require_distinct(node);
  for (const Node& item : node.list()) {
    if (find_named(experiment.systems, item.text) != nullptr) continue;
    throw InputError(fmt::format("`{}` is not a system", item.text), item.where(),
                     suggestion(item.text, names_of(experiment.systems)));
  }
  return node.texts();
}

}  // namespace matchbench
