// `requirements`.
#include <fmt/core.h>

#include <algorithm>

#include "base/lists.hpp"
#include "experiment/sections/sections.hpp"

namespace matchbench {
namespace {

void read_limited_comparison(const Node& node, const Experiment& experiment, RequirementSpec& spec) {
  const ComparisonSpec* comparison = find_named(experiment.comparisons, node.text);
  if (comparison == nullptr) {
    throw InputError(fmt::format("`{}` is not one of the comparisons", node.text), node.where(),
                     suggestion(node.text, names_of(experiment.comparisons)));
  }
  if (comparison->kind != ComparisonKind::difference && comparison->kind != ComparisonKind::interaction) {
    throw InputError(fmt::format("`{}` has no one difference to put a limit on", node.text), node.where(),
                     "name a `difference` or an `interaction`");
  }
  spec.comparison = node.text;
  spec.value = comparison->value;
}

std::string read_limited_design(const Node& node, const Experiment& experiment) {
  std::vector<std::string> known;
  for (const DesignSpec& design : experiment.designs) {
    if (design.collected) known.push_back(design.name);
  }
  if (std::ranges::count(known, node.text) > 0) return node.text;
  throw InputError(fmt::format("`{}` is not a design with a `collected` sample", node.text), node.where(),
                   suggestion(node.text, known));
}

RequirementSpec read_requirement(const Node& node, const Experiment& experiment) {
  RequirementSpec spec{.name = node.key, .at_least = static_cast<bool>(node["at_least"])};
  if (spec.at_least == static_cast<bool>(node["at_most"])) {
    throw InputError(
        "a requirement takes one of `at_most` and `at_least`", node.key_where(),
        spec.at_least ? "write one requirement for each limit" : "add one, such as `at_most: 0.03`");
  }
  const Node& limit = node[spec.at_least ? "at_least" : "at_most"];
  spec.limit = limit.value;
  spec.where = limit.where();
  spec.confidence = node["confidence"].number().value_or(spec.confidence);
  if (node["design"]) {
    spec.design = read_limited_design(node["design"], experiment);
    spec.value = {spec.design, "estimate"};
    return spec;
  }
  if (node["comparison"]) {
    read_limited_comparison(node["comparison"], experiment, spec);
    return spec;
  }
  spec.value = read_compared_value(node["value"], experiment);
  spec.systems = read_system_names(node["systems"], experiment);
  for (const std::string& system : spec.systems) require_measured(spec.value, system, experiment);
  spec.cohorts = read_groupings(node["cohorts"]);
  return spec;
}

}  // namespace

Shape requirements_shape() {
  using namespace shape;
  const auto limit_on = [](std::vector<Key> keys) {
    keys.insert(keys.end(), {{"at_most", number(),
                              "The most that is allowed; rates are fractions, so half a point is 0.005"},
                             {"at_least", number(), "In place of that: the least that is allowed"},
                             {"confidence", number(0.6, 0.9999), "Of the one-sided bound; 0.95 by default"}});
    return record(std::move(keys));
  };
  return named(
      one_of({limit_on({{"value", text(), "A figure such as `own.fnmr`", required},
                        {"cohorts", groupings_shape(),
                         "Groupings whose cohorts must each meet it too\n"
                         "A figure across cohorts, such as a fairness gap, needs its grouping here."},
                        {"systems", list(text()), "Those that must meet it; all by default"}}),
              limit_on({{"comparison", text(),
                         "A difference or an interaction, by its name\n"
                         "The limit is on the first side minus the second.",
                         required}}),
              limit_on({{"design", text(),
                         "A design with a collected sample, each of whose groups must meet it", required}})}),
      1000);
}

std::vector<RequirementSpec> read_requirements(const Node& node, const Experiment& experiment) {
  std::vector<RequirementSpec> requirements;
  for (const Node& item : node.items) requirements.push_back(read_requirement(item, experiment));
  return requirements;
}

}  // namespace matchbench
