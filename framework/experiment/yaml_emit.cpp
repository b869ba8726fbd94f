#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "experiment/tree.hpp"

namespace matchbench {
namespace {

void emit_text(YAML::Emitter& out, const std::string& text, bool quoted) {
  if (quoted) out << YAML::DoubleQuoted;
  out << text;
}

void emit_node(YAML::Emitter& out, const Node& node, int depth) {
  if (node.is_scalar()) {
    emit_text(out, node.is_path ? Node::path(node.text).text : node.text, node.quoted);
    return;
  }
  const bool flat =
      std::ranges::all_of(node.items, [](const Node& item) { return item.is_scalar() && !item.is_path; });
  if (depth > 0 && flat) out << YAML::Flow;
  out << (node.is_map() ? YAML::BeginMap : YAML::BeginSeq);
  for (const Node& item : node.items) {
    if (node.is_map()) emit_text(out, item.key, item.key_quoted);
    emit_node(out, item, depth + 1);
  }
  out << (node.is_map() ? YAML::EndMap : YAML::EndSeq);
}

}  // namespace

std::string emit_yaml(const Node& root) {
  YAML::Emitter out;
  emit_node(out, root, 0);
  return root.comment + out.c_str() + '\n';
}

}  // namespace matchbench
