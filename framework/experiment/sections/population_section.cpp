// Simulated samples and raters.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "experiment/sections/sections.hpp"

namespace matchbench {
namespace {

constexpr std::uint64_t most_simulated_samples = 10'000'000;

/// A sample table has no gaps, so every group must state the attributes that the first one does.
void require_same_attributes(const Node& groups) {
  const Node& first = groups.list().front()["attributes"];
  for (const Node& group : groups.list()) {
    const Node& own = group["attributes"];
    for (const auto& [has, lacks] : {std::pair(&first, &own), std::pair(&own, &first)}) {
      for (const Node& attribute : has->items) {
        if ((*lacks)[attribute.key]) continue;
        throw InputError(
            fmt::format("only some of the `{}` have the attribute `{}`", groups.key, attribute.key),
            attribute.key_where(), "give all of them the same attributes");
      }
    }
  }
}

SimulatedCohort read_simulated_cohort(const Node& node) {
  SimulatedCohort cohort;
  for (const Node& attribute : node["attributes"].items) {
    if (attribute.is_scalar()) {
      cohort.labels[attribute.key] = attribute.text;
      continue;
    }
    cohort.ranges.push_back(
        {attribute.key, attribute["min"].integer().value_or(0), attribute["max"].integer().value_or(0)});
    if (cohort.ranges.back().min > cohort.ranges.back().max) {
      throw InputError("`min` is above `max`", attribute["min"].where());
    }
  }
  cohort.subjects = node["subjects"].integer().value_or(0);
  cohort.samples = node["samples"].integer().value_or(cohort.samples);
  cohort.noise = node["noise"].number().value_or(cohort.noise);
  cohort.likeness = node["likeness"].number().value_or(cohort.likeness);
  return cohort;
}

}  // namespace

Shape population_shape() {
  using namespace shape;
  const Shape range = record({{"min", integer(0, 1e9), "The least value", required},
                              {"max", integer(0, 1e9), "The greatest value", required}});
  const Shape cohort =
      record({{"subjects", integer(1, 1e7), "How many people", required},
              {"attributes", named(one_of({text(), range}), 32),
               "Each a label, or a range of whole numbers to draw from"},
              {"samples", integer(1, 1e4), "Of each subject in each condition; 2 by default"},
              {"noise", number(0, 100), "How far a sample strays from its subject; 0.7 by default"},
              {"likeness", number(0, 1),
               "The share of a face's variance that its cohort has in common; 0.1 by default"}});
  return record(
      {{"cohorts", list(cohort, 1, 1000), "The groups of people", required},
       {"conditions", named(list(text(), 1, 100), 1),
        "An attribute that only labels samples, and its labels: `{lighting: [a, b]}`"},
       {"subject_spread", number(0, 3), "The standard deviation of log `noise` over people; 0.15 by default"},
       {"other_race_effect", number(0, 100),
        "The noise that an observer adds to unfamiliar faces; 0 by default"}});
}

PopulationSpec read_population(const Node& node) {
  PopulationSpec population;
  require_same_attributes(node["cohorts"]);
  for (const Node& condition : node["conditions"].items) {
    if (node["cohorts"].list().front()["attributes"][condition.key]) {
      throw InputError(fmt::format("`{}` is also an attribute of the cohorts", condition.key),
                       condition.key_where());
    }
    population.condition = condition.key;
    population.conditions = condition.texts();
  }
  std::uint64_t samples = 0;
  for (const Node& item : node["cohorts"].list()) {
    const SimulatedCohort& cohort = population.cohorts.emplace_back(read_simulated_cohort(item));
    samples += cohort.subjects * cohort.samples * std::max<std::size_t>(population.conditions.size(), 1);
  }
  if (samples > most_simulated_samples) {
    throw InputError(fmt::format("this population has {} samples, and the limit is {}", with_commas(samples),
                                 with_commas(most_simulated_samples)),
                     node.key_where());
  }
  population.subject_spread = node["subject_spread"].number().value_or(population.subject_spread);
  population.other_race_effect = node["other_race_effect"].number().value_or(0);
  return population;
}

Shape simulated_raters_shape() {
  using namespace shape;
  const Shape group = record({{"raters", integer(1, 1000), "How many people", required},
                              {"attributes", named(text(), 32), "Their labels: `race` becomes `rater_race`"},
                              {"familiar", text(), "The faces they know best, such as `race=caucasian`"},
                              {"noise", number(0, 100), "The noise in what they see; 1 by default"}});
  return record(
      {{"ratings", record({{"simulate", list(group, 1, 100), "Groups of simulated raters", required}}),
        "Ratings by simulated people\n"
        "They rate the pairs of `pairs.trials` from 1 (surely the same) to 5, and 1 and 2 count as \"same\". "
        "Each has their own noise and leaning.",
        required}});
}

SimulatedRatersSpec read_simulated_raters(const Node& system) {
  SimulatedRatersSpec spec;
  const Node& groups = system["ratings"]["simulate"];
  require_same_attributes(groups);
  for (const Node& node : groups.list()) {
    SimulatedRaterGroup& group = spec.groups.emplace_back(SimulatedRaterGroup{
        node["attributes"].texts_by_key(), node["raters"].integer().value_or(0), node["familiar"].text});
    group.noise = node["noise"].number().value_or(group.noise);
    group.where = node["familiar"] ? node["familiar"].where() : system.key_where();
  }
  return spec;
}

}  // namespace matchbench
