// `pairs.trials`.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "experiment/sections/sections.hpp"

namespace matchbench {
namespace {

TrialFactor read_trial_factor(const Node& node) {
  if (node.items.empty()) return {};
  const Node& labels = node.items[0];
  TrialFactor factor{{labels.key, labels.key_where()}, {}, {}};
  if (!labels.is_map()) {
    for (const AttributeName& label : read_attributes(labels)) factor.labels.push_back(label.name);
    factor.shares.assign(factor.labels.size(), 1 / static_cast<double>(factor.labels.size()));
    return factor;
  }
  for (const Node& label : labels.items) {
    factor.labels.push_back(label.key);
    factor.shares.push_back(label.value);
  }
  const double total = std::reduce(factor.shares.begin(), factor.shares.end());
  if (std::abs(total - 1) > 1e-9) {
    throw InputError(fmt::format("the shares of `{}` add up to {:g}, not 1", labels.key, total),
                     labels.key_where());
  }
  return factor;
}

std::vector<std::string> read_judges(const Node& trials, const Experiment& experiment) {
  std::vector<std::string> judges = read_system_names(trials["judges"], experiment);
  const bool stated = !judges.empty();
  for (const SystemSpec& system : experiment.systems) {
    if (system.is_ratings() && std::ranges::count(judges, system.name) != 0) {
      throw InputError(fmt::format("`{}` holds ratings, and judges are algorithms", system.name),
                       trials["judges"].where());
    }
    if (!stated && !system.is_ratings() && !std::holds_alternative<FusionSpec>(system.source))
      judges.push_back(system.name);
  }
  if (judges.empty())
    throw InputError("there is no algorithm to judge the pairs' difficulty", trials.key_where());
  return judges;
}

}  // namespace

Shape trials_shape() {
  using namespace shape;
  const Shape factor = named(one_of({list(text(), 1, 32), named(rate(), 32)}), 1);
  return plugin(
      PluginKind::design,
      {{"judges", list(text()), "Whose errors define difficulty; by default every matcher and score file"},
       {"fmr", rate(),
        "The FMR at which the judges decide; 1e-3 by default\n"
        "Each judge's threshold is set on an even spread of at least 200,000 non-mated pairs, or on all."},
       {"blocks", factor,
        "An attribute and its labels, one block of trials each: `{race: [a, b]}`\n"
        "Both sides of a pair must have the label."},
       {"balance", factor,
        "An attribute with labels or their shares in a block: `{sex: {f: 0.4, m: 0.6}}`"}});
}

TrialSpec read_trials(const Node& node, const Experiment& experiment, Registry& registry) {
  TrialSpec spec{read_plugin(node, PluginKind::design, registry), read_judges(node, experiment)};
  spec.fmr = mb::parse_rate(node["fmr"].text).value_or(spec.fmr);
  spec.blocks = read_trial_factor(node["blocks"]);
  spec.balance = read_trial_factor(node["balance"]);
  return spec;
}

}  // namespace matchbench
