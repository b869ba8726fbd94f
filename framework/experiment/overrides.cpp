
#include <algorithm>

#include "experiment/tree.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

/// The item that `path` starts with, made if need be. A name in the file may itself hold dots.
Node& step_into(Node& parent, std::string_view& path, const YamlPlace& place) {
  std::string_view name = path.substr(0, path.find('.'));
  for (const Node& item : parent.items) {
    if (item.key.size() > name.size() && (path == item.key || path.starts_with(item.key + '.')))
      name = item.key;
  }
  const std::string key(name);
  path.remove_prefix(std::min(key.size() + 1, path.size()));
  if (parent.kind == Node::Kind::list) {
    const auto index = mb::parse_number<std::size_t>(key);
    if (index && *index < parent.items.size()) return parent.items[*index];
    throw InputError("the list has no item `" + key + "`", place.location(key.size()), "items count from 0");
  }
  parent.kind = Node::Kind::map;
  parent.text.clear();
  const auto found = std::ranges::find(parent.items, key, &Node::key);
  if (found != parent.items.end()) return *found;
  return parent.items.emplace_back(Node{.key = key, .place = place, .key_place = place});
}

}  // namespace

void apply_override(Node& root, const std::string& setting) {
  const auto source = std::make_shared<YamlSource>(YamlSource{"--set", {setting}});
  const std::size_t equals = setting.find('=');
  Node value = equals == std::string::npos
                   ? Node{}
                   : parse_yaml(setting.substr(equals + 1), "--set " + setting.substr(0, equals));
  std::string_view path = std::string_view(setting).substr(0, equals);
  if (!value || path.empty() || static_cast<std::size_t>(std::ranges::count(path, '.')) > most_yaml_depth) {
    throw InputError("`--set` takes KEY.PATH=VALUE", YamlPlace{source}.location(setting.size()),
                     "for example, --set intervals.replicates=200");
  }
  Node* parent = nullptr;
  Node* node = &root;
  while (!path.empty()) {
    const YamlPlace place{source, 0, equals - path.size()};
    parent = node;
    node = &step_into(*parent, path, place);
    if (!*node && value.kind == Node::Kind::null) {
      throw InputError("there is no `" + node->key + "` to remove", node->key_where());
    }
  }
  if (value.kind == Node::Kind::null) {
    parent->items.erase(parent->items.begin() + (node - parent->items.data()));
    return;
  }
  value.key = node->key;
  value.key_quoted = node->key_quoted;
  value.key_place = node->key_place;
  *node = std::move(value);
}

}  // namespace matchbench
