// Builds the tree from yaml-cpp's events, because its own tree hides repeated keys and cyclic aliases.
#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "dataset/words.hpp"
#include "experiment/tree.hpp"

namespace matchbench {
namespace {

std::size_t indentation(const std::string& line) { return line.find_first_not_of(" \t"); }

/// yaml-cpp lets an open quote swallow what follows. Real continuation lines are indented further.
void require_closed_quote(const YamlPlace& start) {
  const auto& lines = start.source->lines;
  if (start.line >= lines.size() || start.column >= lines[start.line].size()) return;
  const char quote = lines[start.line][start.column];
  if (quote != '"' && quote != '\'') return;
  for (std::size_t line = start.line, at = start.column + 1; line < lines.size(); ++line, at = 0) {
    const std::string& text = lines[line];
    if (line > start.line && indentation(text) <= indentation(lines[start.line])) break;
    for (; at < text.size(); ++at) {
      const bool escape = quote == '"' ? text[at] == '\\' : text.compare(at, 2, "''") == 0;
      if (!escape && text[at] == quote) return;
      at += escape ? 1 : 0;
    }
  }
  throw InputError("this quote is never closed", start.location(1),
                   fmt::format("end the text with {}", quote));
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::shared_ptr<const YamlSource> source) : source_(std::move(source)) {}

  Node take() { return std::move(root_); }

  YamlPlace place(const YAML::Mark& mark) const {
    return {source_, static_cast<std::size_t>(std::max(mark.line, 0)),
            static_cast<std::size_t>(std::max(mark.column, 0))};
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (!root_) return;
    throw InputError(
        "a second document starts here", place(mark).location(3),
        "an experiment is one YAML document: remove `---`, or indent this line like its siblings");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(start(Node::Kind::null, mark, "?"), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = start(Node::Kind::scalar, mark, tag);
    if (!is_utf8(value)) {
      throw InputError("this text is not UTF-8", {source_->name, node.place.line + 1},
                       "save the file as UTF-8");
    }
    node.text = value;
    node.quoted = tag != "?";
    if (node.quoted) require_closed_quote(node.place);
    add(std::move(node), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw InputError("this alias refers to itself", place(mark).location(1));
    add(copy(found->second, place(mark), open_.size()), YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({start(Node::Kind::list, mark, tag), anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({start(Node::Kind::map, mark, tag), anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    Node key;  ///< Waiting for its value.
    Node merged;
    std::map<std::string, std::size_t> key_lines;
  };

  /// Aliases can multiply a small file, so every node that is made is counted.
  void spend(const YamlPlace& at, std::size_t depth, std::size_t bytes) {
    constexpr std::size_t most_nodes = 100'000;
    if (depth > most_yaml_depth) {
      throw InputError(fmt::format("this is nested more than {} deep", most_yaml_depth), at.location(1));
    }
    bytes_ += bytes;
    if (++nodes_ > most_nodes || bytes_ > 8 * most_yaml_bytes) {
      throw InputError("the file holds more than 100,000 keys and values, or 8 MiB with its aliases",
                       at.location(1), "keep long lists in tables, such as `samples` or `pairs.list`");
    }
  }

  Node start(Node::Kind kind, const YAML::Mark& mark, const std::string& tag) {
    Node node{.kind = kind, .place = place(mark)};
    spend(node.place, open_.size(), 0);
    if (tag != "?" && tag != "!" && tag != "tag:yaml.org,2002:str") {
      throw InputError("YAML tags are not supported", node.place.location(1),
                       "put text that starts with ! in quotes");
    }
    return node;
  }

  void spend_on_tree(const Node& node, const YamlPlace& at, std::size_t depth) {
    spend(at, depth, node.key.size() + node.text.size());
    for (const Node& item : node.items) spend_on_tree(item, at, depth + 1);
  }

  Node copy(const Node& node, const YamlPlace& at, std::size_t depth) {
    spend_on_tree(node, at, depth);
    return node;
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (const Node& other : done.merged.list()) {
      if (!other.is_map()) throw InputError("`<<` takes a map or a list of maps", done.merged.key_where());
      for (const Node& item : other.items) {
        if (done.key_lines.emplace(item.key, item.key_place.line).second) done.node.items.push_back(item);
      }
    }
    add(std::move(done.node), done.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = copy(node, node.place, 0);
    if (open_.empty()) {
      root_ = std::move(node);
    } else if (!open_.back().node.is_map()) {
      open_.back().node.items.push_back(std::move(node));
    } else if (!open_.back().key) {
      set_key(open_.back(), std::move(node));
    } else {
      set_value(open_.back(), std::move(node));
    }
  }

  static void set_key(Open& map, Node key) {
    if (!key.is_scalar()) throw InputError("a key must be text", key.where(), "put it in quotes");
    const auto [first, fresh] = map.key_lines.emplace(key.text, key.place.line);
    if (!fresh) {
      throw InputError(fmt::format("`{}` was already set on line {}", key.text, first->second + 1),
                       key.where(), "keep one of the two");
    }
    map.key = std::move(key);
  }

  static void set_value(Open& map, Node node) {
    const Node key = std::exchange(map.key, {});
    node.key = key.text;
    node.key_quoted = key.quoted;
    node.key_place = key.place;
    (key.text == "<<" && !key.quoted ? map.merged : map.node.items.emplace_back()) = std::move(node);
  }

  std::shared_ptr<const YamlSource> source_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  Node root_;
  std::size_t nodes_ = 0, bytes_ = 0;
};

/// Names the usual causes, which the parser notices only later or words obscurely.
[[noreturn]] void explain_syntax_error(const std::string& cause, const YamlPlace& at) {
  const auto& lines = at.source->lines;
  for (std::size_t line = 0; line < std::min(at.line + 1, lines.size()); ++line) {
    const std::string& text = lines[line];
    const std::size_t first = indentation(text);
    if (first == std::string::npos || text[first] == '#') continue;
    if (text.find('\t') < first) {
      throw InputError("this line is indented with a tab", YamlPlace{at.source, line, 0}.location(1),
                       "YAML is indented with spaces");
    }
    if (text.starts_with("```")) {
      throw InputError("this is a Markdown fence", YamlPlace{at.source, line, 0}.location(3),
                       "remove the line");
    }
    if (const auto colon = text.find(":\u00A0"); colon < text.find(": ")) {
      throw InputError("this is a no-break space", YamlPlace{at.source, line, colon + 1}.location(2),
                       "type an ordinary space");
    }
    const std::size_t quote = std::min(text.find(": \""), text.find(": '"));
    if (quote < text.find('#')) require_closed_quote({at.source, line, quote + 2});
  }
  const Location where = at.location(1);
  throw InputError(
      "this is not valid YAML: " + cause, where,
      where.text.find("${") != std::string::npos
          ? "between { } or [ ], a path with ${NAME} needs quotes"
          : "check the indentation and brackets, and put text that holds `: `, `#` or `{` in quotes");
}

}  // namespace

Node parse_yaml(std::string_view text, const std::string& name) {
  if (text.size() > most_yaml_bytes) {
    throw InputError("an experiment may be at most 1 MiB", {name},
                     "for a file of scores, use `matchbench eval`");
  }
  const bool wide = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
  const auto narrowed = wide ? from_utf16(text) : std::nullopt;
  if (narrowed) text = *narrowed;
  // yaml-cpp takes these for an escape and for the end of the file.
  if (text.find_first_of({"\0\4", 2}) != std::string_view::npos) {
    throw InputError("this is not a text file", {name}, "an experiment is YAML, saved as UTF-8");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  auto source = std::make_shared<YamlSource>(YamlSource{name});
  std::string clean;  // yaml-cpp does not take a lone CR for a line end.
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    clean += source->lines.emplace_back(text.substr(0, end)) + '\n';
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  TreeBuilder builder(source);
  try {
    std::istringstream stream(clean);
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    explain_syntax_error(error.msg, builder.place(error.mark));
  }
  return builder.take();
}

}  // namespace matchbench
