// Holds a tree against its shape.
#include <fmt/core.h>

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "experiment/shape.hpp"
#include "experiment/values.hpp"

namespace matchbench {
namespace {

bool is_right_sort(const Node& node, const Shape& shape) {
  switch (shape.type) {
    case Shape::Type::one_of:
      return std::ranges::any_of(shape.parts, [&](const Shape& part) { return is_right_sort(node, part); });
    case Shape::Type::list:
      return node.kind == Node::Kind::list || is_right_sort(node, shape.parts[0]);
    case Shape::Type::named:
    case Shape::Type::record:
      return node.is_map();
    default:
      return node.is_scalar();
  }
}

/// The key that tells a record from the other alternatives, or null.
const shape::Key* telling_key(const Shape& shape) {
  return !shape.keys.empty() && shape.keys[0].required ? shape.keys.data() : nullptr;
}

const Shape* choose_alternative(const Node& node, const Shape& shape) {
  const Shape* second_best = nullptr;
  for (const Shape& part : shape.parts) {
    if (!is_right_sort(node, part)) continue;
    const shape::Key* key = telling_key(part);
    const bool wrong_word =
        part.type == Shape::Type::choice && std::ranges::count(part.choices, node.text) == 0;
    if (key == nullptr ? !wrong_word : is_right_sort(node[key->name], key->shape)) return &part;
    if (second_best == nullptr && (wrong_word || node[key->name])) second_best = &part;
  }
  return second_best;
}

InputError unknown_key(const Node& item, const std::vector<std::string>& known) {
  const bool lacks_space = item.kind == Node::Kind::null && item.key.find(':') != std::string::npos;
  return InputError(fmt::format("unknown key `{}`", item.key), item.key_where(),
                    lacks_space ? "put a space after the colon" : suggestion(item.key, known));
}

std::string subject_of(const Node& node) { return node.key.empty() ? "this" : "`" + node.key + "`"; }

class ShapeChecker {
 public:
  ShapeChecker(std::filesystem::path folder, Registry& registry)
      : folder_(std::move(folder)), registry_(registry) {}

  void check(Node& node, const Shape& shape) {
    if (mistakes_.size() >= most_mistakes) return;
    try {
      check_or_throw(node, shape);
    } catch (const InputError& error) {
      note(error);
    }
  }

  void finish() const {
    constexpr std::string_view prefix = "error: ";  // Which InputError puts back.
    if (mistakes_.size() == 1) throw InputError(mistakes_[0]);
    std::vector<std::string> messages;
    for (const InputError& mistake : mistakes_) messages.emplace_back(mistake.what());
    if (!messages.empty()) throw InputError(join(messages, "\n").substr(prefix.size()));
  }

 private:
  static constexpr std::size_t most_mistakes = 8;

  void note(const InputError& error) {
    if (mistakes_.size() < most_mistakes) mistakes_.push_back(error);
  }

  void check_or_throw(Node& node, const Shape& shape) {
    if (node.kind == Node::Kind::null) {
      throw InputError(
          subject_of(node) + " has no value", node.key_where(),
          fmt::format("give {}, or leave it out; as text, `null` and `~` need quotes", describe(shape)));
    }
    if (!is_right_sort(node, shape)) {
      throw InputError(fmt::format("{} must be {}", subject_of(node), describe(shape)), node.where());
    }
    switch (shape.type) {
      case Shape::Type::one_of:
        return check_alternatives(node, shape);
      case Shape::Type::record:
        return check_record(node, shape);
      case Shape::Type::list:
      case Shape::Type::named:
        return check_items(node, shape);
      default:
        return check_value(node, shape, folder_);
    }
  }

  void check_alternatives(Node& node, const Shape& shape) {
    if (const Shape* chosen = choose_alternative(node, shape)) return check(node, *chosen);
    std::vector<std::string> known;
    std::vector<std::string> telling;
    for (const Shape& part : shape.parts) {
      for (const shape::Key& key : part.keys) add_distinct(known, key.name);
      if (const shape::Key* key = telling_key(part)) add_distinct(telling, key->name);
    }
    for (const Node& item : node.items) {
      if (std::ranges::count(known, item.key) == 0) throw unknown_key(item, known);
    }
    throw InputError(fmt::format("{} needs `{}`", subject_of(node), join(telling, "` or `")),
                     node.key_where());
  }

  void check_items(Node& node, const Shape& shape) {
    const bool single = shape.type == Shape::Type::list && node.kind != Node::Kind::list;
    const std::span items = single ? std::span(&node, 1) : std::span(node.items);
    const auto count = static_cast<double>(items.size());
    if (count < shape.min || count > shape.max) {
      throw InputError(
          fmt::format("{} holds {} and takes at {} {}", subject_of(node), count,
                      count < shape.min ? "least" : "most", count < shape.min ? shape.min : shape.max),
          node.key_where());
    }
    for (Node& item : items) {
      if (shape.type == Shape::Type::named && item.key.empty())
        throw InputError("a name is empty", item.key_where());
      check(item, shape.parts[0]);
    }
  }

  void check_record(Node& node, const Shape& shape) {
    bool all_known = true;
    for (Node& item : node.items) {
      const shape::Key* key = find_named(shape.keys, item.key);
      if (key == nullptr) {
        if (mistakes_.size() < most_mistakes) note(unknown_key(item, names_of(shape.keys)));
        all_known = false;
      } else if (!shape.plugin || item.key != "options") {
        check(item, key->shape);
      }
    }
    if (!all_known) return;  // What is missing was probably misspelt.
    for (const shape::Key& key : shape.keys) {
      if (!key.required || node[key.name]) continue;
      throw InputError(fmt::format("{} needs `{}`", subject_of(node), key.name), node.key_where(),
                       fmt::format("`{}` is {}: {}", key.name, describe(key.shape),
                                   key.help.substr(0, key.help.find('\n'))));
    }
    if (shape.plugin) check_options(node, *shape.plugin);
  }

  void check_options(Node& node, PluginKind kind) {
    const Node& name = node[kind_name(kind)];
    if (!name.is_scalar()) return;
    const PluginInfo& plugin = registry_.find(kind, name.text, name.where());
    if (!plugin.failure.empty()) return;  // Its options are unknown, and the run reports why.
    Node none{.kind = Node::Kind::map, .key = "options", .place = name.place};
    const auto given = std::ranges::find(node.items, "options", &Node::key);
    Node& options = given == node.items.end() ? none : *given;
    // Written out, so that the resolved experiment means the same wherever it is put.
    for (const OptionInfo& option : plugin.options) {
      if (option.type == MB_OPTION_FOLDER && options.is_map() && !options[option.name])
        options.items.push_back(
            {.kind = Node::Kind::scalar, .key = option.name, .text = ".", .place = name.place});
    }
    check(options, shape::options_of(plugin));
    if (!none.items.empty()) node.items.push_back(std::move(none));
  }

  std::filesystem::path folder_;
  Registry& registry_;
  std::vector<InputError> mistakes_;
};

}  // namespace

void check_shape(Node& node, const Shape& shape, const std::filesystem::path& folder, Registry& registry) {
  ShapeChecker checker(folder, registry);
  checker.check(node, shape);
  checker.finish();
}

}  // namespace matchbench
