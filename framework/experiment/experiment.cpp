#include "experiment/experiment.hpp"

#include <fmt/core.h>

#include <fstream>
#include <set>

#include "experiment/sections/scores_section.hpp"
#include "experiment/sections/sections.hpp"
#include "experiment/tree.hpp"

namespace matchbench {
namespace {

std::vector<Caption> read_captions(const Node& root) {
  std::vector<Caption> captions;
  for (const char* section : {"systems", "comparisons", "designs"}) {
    for (const Node& entry : root[section].items) {
      if (entry["title"] || entry["description"])
        captions.push_back({section, entry.key, entry["title"].text, entry["description"].text});
    }
  }
  return captions;
}

void list_paths(const Node& node, std::set<std::string>& paths) {
  if (node.is_path) paths.insert(node.text);
  for (const Node& item : node.items) list_paths(item, paths);
}

void read_sections(const Node& root, Experiment& experiment, Registry& registry) {
  list_paths(root, experiment.paths);
  experiment.title = root["title"].text;
  experiment.simulated = root["simulated"].flag().value_or(false);
  experiment.seed = root["seed"].integer().value_or(0);
  experiment.thumbnails = root["report"]["thumbnails"].flag().value_or(false);
  experiment.identities = experiment.thumbnails || root["report"]["identities"].flag().value_or(false);
  experiment.captions = read_captions(root);
  experiment.intervals = read_intervals(root["intervals"]);
  read_samples_section(root, experiment);
  if (root["development"]) experiment.development = read_development(root["development"]);
  read_systems(root["systems"], experiment, registry);
  experiment.cohorts = read_groupings(root["cohorts"]);
  if (root["transactions"]) experiment.transactions = read_transactions(root["transactions"]);
  read_metrics(root, experiment, registry);
  experiment.pairs = read_pairs(root["pairs"], experiment, registry);
  experiment.comparisons = read_comparisons(root["comparisons"], experiment);
  experiment.designs = read_designs(root["designs"], experiment, registry);
  experiment.requirements = read_requirements(root["requirements"], experiment);
}

}  // namespace

Experiment read_experiment(Node root, const std::string& file, const std::vector<std::string>& overrides,
                           Registry& registry) {
  for (const auto& setting : overrides) apply_override(root, setting);
  check_shape(root, experiment_shape(), std::filesystem::absolute(file).parent_path(), registry);
  Experiment experiment{.file = file, .resolved = emit_yaml(root), .tree = std::make_shared<Node>(root)};
  read_sections(root, experiment, registry);
  if (experiment.systems.empty() && experiment.designs.empty()) {
    throw InputError("the experiment has nothing to evaluate", {file}, "add `systems` or `designs`");
  }
  return experiment;
}

Experiment parse_experiment(std::string_view text, const std::string& file,
                            const std::vector<std::string>& overrides, Registry& registry) {
  Node root = parse_yaml(text, file);
  if (!root.is_map()) {
    throw InputError(
        "this is not an experiment", {file},
        "an experiment is YAML with keys such as `systems:`; for a file of scores, use `matchbench eval`");
  }
  return read_experiment(std::move(root), file, overrides, registry);
}

Experiment load_experiment(const std::string& file, const std::vector<std::string>& overrides,
                           Registry& registry) {
  std::ifstream stream(file, std::ios::binary);
  std::string text(most_yaml_bytes + 1, '\0');
  if (!stream.read(text.data(), std::ssize(text)).eof() && !stream) {
    throw InputError("cannot read the experiment: " + std::generic_category().message(errno), {file});
  }
  text.resize(stream.gcount());
  return parse_experiment(text, file, overrides, registry);
}

}  // namespace matchbench
