#include "pipeline/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "comparisons/check.hpp"
#include "comparisons/comparisons.hpp"
#include "dataset/notes.hpp"
#include "estimation/qualities.hpp"
#include "experiment/default_metrics.hpp"
#include "sampling/designs.hpp"

namespace matchbench {
namespace {

using Groupings = std::vector<std::vector<AttributeName>>;

std::string grouping_text(const std::vector<AttributeName>& grouping) {
  return join(names_of(grouping), " and ");
}

bool has_folds(const Experiment& experiment, const System& system) {
  return experiment.adds_fold_metric && system.pairs->kinds.attributes.contains("fold");
}

/// Those of the experiment's groupings that the system's pairs have the attributes for. Raters'
/// attributes, for one, mean nothing to an algorithm.
Groupings groupings_for(const Experiment& experiment, const System& system) {
  Groupings groupings;
  const auto add = [&](const std::vector<AttributeName>& grouping) {
    if (std::ranges::find(groupings, grouping_text(grouping), grouping_text) == groupings.end())
      groupings.push_back(grouping);
  };
  for (const auto& grouping : experiment.cohorts) {
    if (!Grouping::obstacle(*system.pairs, grouping)) add(grouping);
  }
  std::ranges::for_each(compared_groupings(experiment, system.name), add);
  if (has_folds(experiment, system)) add({{"fold"}});
  std::ranges::for_each(piloted_groupings(experiment, system.name), add);
  if (const auto obstacle = Grouping::obstacle(*system.pairs, piloted_attributes(experiment, system.name)))
    throw InputError(*obstacle);
  return groupings;
}

void check_groupings(const Experiment& experiment, const Study& study, Results& results) {
  for (const auto& grouping : experiment.cohorts) {
    std::vector<std::string> lacking;
    for (const auto& system : study.systems) {
      const auto obstacle = Grouping::obstacle(*system.pairs, grouping);
      if (obstacle) lacking.push_back("`" + system.name + "`");
      if (obstacle && lacking.size() == study.systems.size()) throw InputError(*obstacle);
    }
    if (lacking.empty()) continue;
    results.remarks.push_back(
        fmt::format("There are no cohorts by {} for {}, whose pairs lack that attribute.",
                    grouping_text(grouping), join(lacking, ", ")));
  }
}

void check_metric(const Metric& metric, const Cohorts& cohorts, const System& system, const Location& where) {
  const Pairs& pairs = cohorts.pairs();
  const auto check_classes = [&](const Cohort& cohort, const char* which) {
    if (cohort.mated > 0 && cohort.non_mated > 0) return;
    const auto count = [](std::uint64_t number) { return number == 0 ? "no" : with_commas(number); };
    throw InputError(
        fmt::format("`{}` has {} mated and {} non-mated {}pairs, and `{}` needs both", system.name,
                    count(cohort.mated), count(cohort.non_mated), which, metric.spec().name),
        where,
        either({cohort.mated == 0 ? system.assumptions.truth.advice : "",
                "check the subject or truth columns and any conditions; `rates_at_threshold` needs only one "
                "kind"}));
  };
  if (metric.wants(MB_NEEDS_STEPS) || !metric.fmrs().empty())
    check_classes(cohorts.cohorts()[Cohorts::all], "");
  if (metric.spec().threshold_from == ThresholdFrom::development) {
    if (cohorts.development() == no_index) {
      throw InputError("with `folds`, there are no development pairs to set one threshold on",
                       metric.spec().use.where,
                       "use `development: {share: 0.3}`, or remove `threshold_from`");
    }
    check_classes(cohorts.cohorts()[cohorts.development()], "development ");
  }
  check_quality(metric, pairs);
  const bool probes_known = pairs.has_subjects() && (!pairs.listed || !pairs.probes->ids.empty());
  if (metric.wants(MB_NEEDS_SEARCHES | MB_NEEDS_EXCERPT) && !probes_known) {
    throw InputError(fmt::format("`{}` needs to know each probe and each subject, and `{}` does not say",
                                 metric.spec().name, system.name),
                     metric.spec().use.where,
                     "give the scores `probe_id`, `probe_subject` and `reference_subject`");
  }
}

void check_group(const Experiment& experiment, const Group& group, const std::deque<Metric>& metrics,
                 Results& results) {
  const Cohort& all = group.cohorts->cohorts()[Cohorts::all];
  for (const System* system : group.systems) {
    const Location& where = experiment.system(system->name).where;
    if (all.mated + all.non_mated == 0) {
      throw InputError(fmt::format("`{}` has no pairs left to evaluate", system->name), where,
                       "loosen the conditions under `pairs` or `development`");
    }
    for (const auto& metric : metrics) {
      if (metric.applies_to(system->name)) check_metric(metric, *group.cohorts, *system, where);
    }
  }
  for (const auto& division : group.cohorts->divisions()) {
    if (division.count > 0) continue;
    results.warnings.push_back(
        fmt::format("No pair of `{}` has two sides that agree in {}, so there are no such cohorts.",
                    group.systems.front()->name, grouping_text(division.grouping.attributes())));
  }
}

}  // namespace

Schedule make_schedule(const Experiment& experiment, const Study& study, Registry& registry,
                       const Machine& machine, Results& results) {
  Schedule schedule;
  for (const auto& spec : experiment.metrics.value_or(std::vector<MetricSpec>()))
    schedule.metrics.emplace_back(spec, experiment.seed);
  check_groupings(experiment, study, results);
  if (experiment.development && experiment.development->folds > 0 &&
      std::ranges::any_of(study.systems, [](const System& system) { return system.pairs->has_subjects(); })) {
    results.remarks.push_back(
        fmt::format("The subjects are dealt into {} folds, and every system is evaluated on the pairs within "
                    "a fold. So a "
                    "search has only its own fold as its gallery.",
                    experiment.development->folds));
  }
  const bool fmr_matrices =
      !experiment.metrics || std::ranges::any_of(schedule.metrics, &Metric::fills_fmr_matrix);

  std::map<std::tuple<const Pairs*, HeldOut, std::vector<std::string>>, std::size_t> group_of;
  std::uint64_t most_non_mated = 0;
  for (const auto& system : study.systems) {
    const Groupings groupings = groupings_for(experiment, system);
    std::vector<std::string> names(groupings.size());
    std::ranges::transform(groupings, names.begin(), grouping_text);
    const auto [entry, added] =
        group_of.try_emplace({system.pairs.get(), system.held_out, names}, schedule.groups.size());
    if (added) {
      const auto roster = std::make_shared<Roster>(system.pairs, experiment.pairs.yoke,
                                                   split_of(experiment, system.held_out), experiment.seed);
      const Cohorts::Request request{
          .groupings = groupings,
          .development = experiment.development && experiment.development->folds == 0,
          .fmr_matrices = fmr_matrices,
          .subject_pairs = experiment.intervals.replicates > 0,
          .part_size = machine.tile,
          .memory = machine.memory};
      schedule.groups.push_back({std::make_shared<Cohorts>(roster, request)});
      most_non_mated =
          std::max(most_non_mated, schedule.groups.back().cohorts->cohorts()[Cohorts::all].non_mated);
    }
    schedule.groups[entry->second].systems.push_back(&system);
  }
  if (!experiment.metrics && !study.systems.empty()) {
    for (auto& spec : default_metrics(registry, default_fmrs(most_non_mated), !experiment.cohorts.empty()))
      schedule.metrics.emplace_back(std::move(spec), experiment.seed);
  }
  if (std::ranges::any_of(study.systems, [&](const auto& system) { return has_folds(experiment, system); }))
    schedule.metrics.emplace_back(plain_metric(registry, fold_metric), experiment.seed);
  for (const auto& group : schedule.groups) check_group(experiment, group, schedule.metrics, results);
  check_compared_names(experiment, schedule);
  return schedule;
}

}  // namespace matchbench
