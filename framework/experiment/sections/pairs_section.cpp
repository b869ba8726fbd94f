// `pairs` and `development`.
#include "experiment/sections/sections.hpp"

namespace matchbench {

Shape pairs_shape() {
  using namespace shape;
  return record(
      {{"probe", condition_shape(), "What a probe must be: for each attribute a value, a list or {min, max}"},
       {"reference", condition_shape(), "What a reference must be"},
       {"where", condition_shape(), "A condition on the columns that describe a whole pair"},
       {"yoke", list(text(), 0), "Keep non-mated pairs only where these attributes agree"},
       {"exclude_mated", list(text(), 0), "Leave out mated pairs whose sides agree on these attributes"},
       {"list", pair_list_shape(), "An explicit list of pairs"},
       {"trials", trials_shape(), "Picks the pairs to evaluate from the rest"}});
}

PairsSpec read_pairs(const Node& node, const Experiment& experiment, Registry& registry) {
  PairsSpec pairs{read_condition(node["probe"]), read_condition(node["reference"]),
                  read_condition(node["where"]), read_attributes(node["yoke"]),
                  read_attributes(node["exclude_mated"])};
  if (!experiment.samples.references.empty()) {
    pairs.probe.push_back({{probe_attribute, experiment.samples.where}, {"yes"}});
    pairs.reference.push_back({{reference_attribute, experiment.samples.where}, {"yes"}});
  }
  if (node["list"]) pairs.list = read_pair_list_request(node["list"]);
  if (node["trials"]) pairs.trials = read_trials(node["trials"], experiment, registry);
  return pairs;
}

Shape development_shape() {
  using namespace shape;
  return one_of(
      {record({{"where", condition_shape(), "What both sides of a development pair are", required}}),
       record({{"share", rate(), "A seeded share of the subjects", required}}),
       record({{"folds", integer(2, 100), "Cross-validates fusions over this many folds of the subjects",
                required}})});
}

DevelopmentSpec read_development(const Node& node) {
  DevelopmentSpec development{read_condition(node["where"]), node["share"].value,
                              static_cast<std::uint32_t>(node["folds"].integer().value_or(0))};
  if (development.folds == 0 && development.where.empty() &&
      (development.share == 0 || development.share == 1)) {
    throw InputError("`development` must hold some of the pairs, but not all", node.items[0].where());
  }
  return development;
}

}  // namespace matchbench
