#include "pipeline/over/over.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "base/lists.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/over/completed.hpp"
#include "pipeline/over/transactions.hpp"
#include "pipeline/schedule.hpp"

namespace matchbench {
namespace {

Experiment with_metrics_over(Over over, Experiment experiment) {
  auto& metrics = *experiment.metrics;
  std::erase_if(metrics, [&](const MetricSpec& metric) { return metric.over != over; });
  for (MetricSpec& metric : metrics) {
    metric.over = Over::comparisons;
    // A probe whose mate failed would pass for one that has none.
    if (over == Over::completed &&
        Metric(metric, experiment.seed).wants(MB_NEEDS_SEARCHES | MB_NEEDS_EXCERPT)) {
      throw InputError(
          fmt::format("`{}` reads whole searches, so it cannot leave failed comparisons out", metric.name),
          metric.use.where, "remove its `over`");
    }
  }
  experiment.adds_fold_metric = false;
  experiment.designs.clear();
  return experiment;
}

bool is_measured(const Experiment& experiment, const System& system) {
  return std::ranges::any_of(*experiment.metrics,
                             [&](const auto& metric) { return metric.is_for(system.name); });
}

/// Single pairs are drawn by their places, which merging changes.
void require_lasting_split(const Split& split, const System& system, const Location& where) {
  if (system.pairs->has_subjects() || (split.share == 0 && split.folds == 0)) return;
  throw InputError(
      fmt::format("`{}` has no subjects, so its pairs cannot be split alike under each `over`", system.name),
      where, "give subjects, or name the development pairs with `development: {where: ...}`");
}

Study merged_study(Over over, const Experiment& experiment, const Study& study) {
  Study made{.samples = study.samples};
  std::map<const Pairs*, std::shared_ptr<const Merging>> by_pairs;
  for (System system : study.systems) {
    if (!is_measured(experiment, system) || (over == Over::completed && !system.source)) continue;
    const Split split = split_of(experiment, system.held_out);
    require_lasting_split(split, system, experiment.system(system.name).where);
    auto& merging = by_pairs[system.pairs.get()];
    if (over == Over::completed) {
      const Roster roster(system.pairs, experiment.pairs.yoke, split, experiment.seed);
      merging = std::make_shared<Merging>(completed_comparisons(roster, *system.source));
    } else if (!merging) {
      merging =
          std::make_shared<Merging>(transactions_of(*system.pairs, *experiment.transactions, system.name));
    }
    if (merging->members.empty()) continue;
    system.pairs = merging->pairs;
    system.direction_stated = true;  // That is judged on the comparisons themselves.
    system.source = merged(system.source, system.sign, merging);
    for (auto& fit : system.fits) fit = merged(fit, system.sign, merging);
    made.systems.push_back(std::move(system));
  }
  return made;
}

}  // namespace

OverStudies::OverStudies(const Experiment& experiment, const Study& study, Registry& registry,
                         const Machine& machine) {
  for (const Over over : {Over::completed, Over::transactions}) {
    if (!experiment.metrics || std::ranges::count(*experiment.metrics, over, &MetricSpec::over) == 0)
      continue;
    Part& part = parts_.emplace_back(Part{over, with_metrics_over(over, experiment)});
    part.study = merged_study(over, part.experiment, study);
    Results said_already;
    part.schedule = make_schedule(part.experiment, part.study, registry, machine, said_already);
    part.budget = plan_budget(part.schedule, experiment.intervals, machine);
  }
}

std::vector<Group> OverStudies::with_groups(std::vector<Group> groups) const {
  for (const Part& part : parts_) extend(groups, part.schedule.groups);
  return groups;
}

void OverStudies::evaluate(const Machine& machine, const ResamplingUnits* units, Evaluation& evaluation,
                           std::map<std::string, SystemFindings>& findings) const {
  Machine without_curves = machine;
  without_curves.report = false;
  for (const Part& part : parts_) {
    const Shards none(machine.cache, "");
    const RunContext context{part.experiment, without_curves, part.schedule, none};
    Evaluation own;
    std::map<std::string, SystemFindings> found;
    evaluate_batches(context, part.budget, units, own, found);
    for (auto& [system, more] : found) {
      for (MetricRow& row : more.rows) {
        Figure& figure = own.figures.at({system, row.cohort, row.metric, row.output});
        if (row.metric == counts_name(Over::comparisons)) row.metric = counts_name(part.over);
        evaluation.figures[{system, row.cohort, row.metric, row.output}] = std::move(figure);
        findings[system].rows.push_back(std::move(row));
      }
      extend(findings[system].datasets, std::move(more.datasets));
    }
  }
}

}  // namespace matchbench
