#include "experiment/experiment.hpp"

#include <fmt/core.h>

#include <fstream>
#include <set>

#include "experiment/overrides.hpp"
#include "experiment/sections/scores_section.hpp"
#include "experiment/sections/sections.hpp"
#include "experiment/tree.hpp"
#include "experiment/yaml.hpp"

namespace matchbench {
namespace {

/// Lets every entry of a section have a title and a description, whichever sort of record it is.
Shape with_captions(Shape section) {
  for (Shape& part : section.parts) part = with_captions(std::move(part));
  if (section.type == Shape::Type::record) {
    section.keys.push_back({"title", shape::text(), "What the report calls it"});
    section.keys.push_back({"description", shape::text(), "A sentence or two about it, for the report"});
  }
  return section;
}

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
  if (root["metrics"]) experiment.metrics = read_metrics(root["metrics"], experiment, registry);
  experiment.pairs = read_pairs(root["pairs"], experiment, registry);
  experiment.comparisons = read_comparisons(root["comparisons"], experiment);
  experiment.designs = read_designs(root["designs"], experiment, registry);
  experiment.requirements = read_requirements(root["requirements"], experiment);
}

}  // namespace

Shape experiment_shape() {
  using namespace shape;
  return record({
      {"title", text(), "The report's title"},
      {"seed", integer(), "Seeds everything that is drawn at random; 0 by default"},
      {"samples", samples_shape(), "The samples, with their subjects and attributes"},
      {"subjects", subjects_shape(), "A table of attributes, joined on `subject`"},
      {"placeholders", choice({"distinct", "same"}),
       "Whether the samples of a subject such as -1 or `unknown` are of one person"},
      {"instances", choice({"distinct", "same"}), "Whether a person's eyes or fingers are one subject"},
      {"allow_chance", flag(), "Go on if files that are joined by position give figures at chance"},
      {"bands", bands_shape(), "New attributes that cut numeric ones into bands"},
      {"pairs", pairs_shape(), "The pairs to evaluate; by default those that the scores hold, or all"},
      {"development", development_shape(),
       "Pairs kept out of the evaluation, to set thresholds and fit fusions on"},
      {"systems", with_captions(systems_shape()), "Recorded scores, matchers, fusions and raters, by name"},
      {"cohorts", groupings_shape(), "Groupings: each an attribute or a list of them"},
      {"transactions", transactions_shape(), "Groups of attempts, for metrics with `over: transactions`"},
      {"metrics", metrics_shape(), "By name; by default AUC, EER and FNMR at each resolvable power of ten"},
      {"intervals", intervals_shape(), "The bootstrap of subjects, or `none`"},
      {"comparisons", with_captions(comparisons_shape()), "Tests of differences, by name"},
      {"requirements", requirements_shape(), "Limits on figures or comparisons, by name"},
      {"designs", with_captions(designs_shape()),
       "Sampling plans and estimates from collected samples, by name"},
      {"report",
       record({{"identities", flag(), "Name people, and show cohorts of fewer than five"},
               {"thumbnails", flag(), "Show the faces of the worst errors; implies `identities`"}}),
       "What the report shows"},
  });
}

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
