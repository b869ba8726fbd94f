#include "report/privacy/redaction.hpp"

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cctype>
#include <vector>

#include "base/error.hpp"
#include "base/results/cohort_key.hpp"
#include "experiment/sections/sections.hpp"
#include "experiment/tree.hpp"
#include "matchbench/rate.hpp"
#include "protocol/grouping.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

std::vector<std::string> words_of(const std::string& text) {
  std::vector<std::string> words;
  boost::split(words, text, [](unsigned char byte) {
    return byte < 0x80 && std::isalnum(byte) == 0 && byte != '_' && byte != '-';
  });
  std::erase(words, "");
  return words;
}

std::string keys_of(const Shape& shape) {
  std::string keys;
  for (const auto& choice : shape.choices) keys += choice + ' ';
  for (const Shape& part : shape.parts) keys += keys_of(part);
  for (const auto& key : shape.keys) keys += key.name + ' ' + keys_of(key.shape);
  return keys;
}

/// Blanks the values of personal attributes, and cohorts that are named after them. False if there is none.
bool redact_node(Node& node, const std::set<std::string>& personal) {
  const auto is_personal = [&](const std::string& name) { return personal.contains(without_side(name)); };
  // These map our names for columns to the file's.
  if (node.key == "names") return false;
  if (is_personal(node.key) || std::ranges::any_of(CohortKey::parse(node.text).attributes(), is_personal)) {
    node = {.kind = Node::Kind::scalar, .key = node.key, .text = withheld_text};
    return true;
  }
  return std::ranges::count_if(node.items, [&](Node& item) { return redact_node(item, personal); }) > 0;
}

std::string redacted_experiment(const std::string& yaml, const std::set<std::string>& personal) try {
  Node root = parse_yaml(yaml, "experiment.yaml");
  return redact_node(root, personal) ? emit_yaml(root) : yaml;
} catch (const InputError&) {
  return "";
}

/// For text outside quotes, where a library's message may have left a path.
std::string without_paths(std::string text) {
  for (auto at = text.find('/'); at != std::string::npos; at = text.find('/', at + 1)) {
    const bool starts = at == 0 || std::string_view(" '\"([").find(text[at - 1]) != std::string_view::npos;
    if (starts && text[at + 1] != ' ')
      text.replace(at, text.find_first_of(":'\")]\n", at) - at, withheld_text);
  }
  return text;
}

}  // namespace

Redactor::Redactor(const Results& results, const std::set<std::string>& personal)
    : experiment_(redacted_experiment(results.experiment, personal)) {
  learn(without_folders(experiment_));
  learn(keys_of(experiment_shape()) +
        "true false pair_id probe_id reference_id probe_subject reference_subject score rating");
  for (const auto& attribute : personal) learn(attribute);
  for (const auto& grouping : results.groupings) {
    if (!grouping.crossed)
      std::ranges::for_each(grouping.cohorts, [&](const auto& cohort) { learn(cohort); });
  }
  for (const auto& metric : results.metric_infos) {
    learn(metric.name);
    for (const auto& output : metric.outputs) learn(output.name);
  }
  for (const auto& design : results.design_infos) {
    for (const auto& output : design.outputs) learn(output.name);
  }
  for (const DesignRow& row : results.designs) learn(row.stratum);
}

void Redactor::learn(const std::string& text) {
  for (auto& word : words_of(text)) {
    if (!mb::parse_number<double>(word)) vocabulary_.insert(std::move(word));
  }
}

bool Redactor::is_harmless(const std::string& quoted) const {
  if (quoted.find('{') != std::string::npos && experiment_.find(quoted) != std::string::npos) return true;
  if (quoted.find('/') != std::string::npos && !quoted.starts_with("--")) return false;
  const bool setting = quoted.starts_with("--") || quoted.find(": ") != std::string::npos;
  return std::ranges::all_of(words_of(quoted), [&](const std::string& word) {
    return vocabulary_.contains(word) ||
           (setting && (word.starts_with("--") || mb::parse_number<double>(word)));
  });
}

std::string Redactor::message(const std::string& text) const {
  std::vector<std::string> parts;
  // Further lines are a traceback or the like, which may hold anything.
  const std::string first_line = text.substr(0, text.find('\n'));
  boost::split(parts, first_line, [](char letter) { return letter == '`'; });
  // With a backquote inside an id, there is no telling what is quoted.
  if (parts.size() % 2 == 0) return without_paths(parts.front()) + withheld_text;
  std::string redacted;
  for (std::size_t i = 0; i < parts.size(); ++i)
    redacted += i % 2 == 0              ? without_paths(parts[i])
                : is_harmless(parts[i]) ? '`' + parts[i] + '`'
                                        : withheld_text;
  return redacted;
}

}  // namespace matchbench
