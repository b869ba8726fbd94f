// `pairs` and `development`.
#include "experiment/sections/sections.hpp"

namespace matchbench {

Shape pairs_shape() {
  using namespace shape;
  return record(
      {{"probe", condition_shape(), "A condition that the probe must meet"},
       {"reference", condition_shape(), "A condition that the reference must meet"},
       {"where", condition_shape(), "A condition on the columns that describe a whole pair"},
       {"yoke", list(text(), 0), "Keep non-mated pairs only where these attributes agree"},
       {"exclude_mated", list(text(), 0),
        "Leave out mated pairs whose sides agree on these attributes\n"
        "They must agree on all of them, and two empty labels do not agree. `[camera]` is the rule of "
        "Market-1501."},
       {"list", pair_list_shape(),
        "An explicit list of pairs\n"
        "It is a score table without scores, or another tool's list of trials. Every system is evaluated on "
        "it, and a pair that a system lacks is a failed comparison."},
       {"trials", trials_shape(),
        "Picks the pairs to evaluate from the rest\n"
        "Every system is then evaluated on those pairs alone, while fusions keep the fit that was made on "
        "all. `trials/list_1.csv` and its like say what to show raters: their orders of blocks form a "
        "balanced Latin square, and trials are shuffled within blocks. `trials/key.csv` has each pair's "
        "truth, stratum and `judges_right`, and can be a later `pairs.list`."}});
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
       record({{"folds", integer(2, 100),
                "Cross-validates fusions over this many folds of the subjects\n"
                "The seed deals the subjects into K folds, or the pairs if there are no subject ids. Each "
                "fold is scored by a fit on the others. Every system is evaluated on the pairs within a "
                "fold, so all mated pairs count, but about one in K of the others, and a search has its own "
                "fold as its gallery. The saved model is one more fit, on everyone.\n"
                "Every comparison allows for how much the fits vary, by a jackknife with K - 1 degrees of "
                "freedom, so use five folds or more. A fusion's own intervals hold the fits still. "
                "`threshold_from: development` cannot be used with folds.",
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
