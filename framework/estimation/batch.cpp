#include "estimation/batch.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>

#include <algorithm>

#include "estimation/intervals/figure_intervals.hpp"
#include "estimation/plausibility.hpp"
#include "estimation/rows.hpp"
#include "estimation/short_thresholds.hpp"
#include "protocol/spread.hpp"

namespace matchbench {
namespace {

void mark_development_rows(std::vector<MetricRow>& rows) {
  for (MetricRow& row : rows) {
    if (row.cohort != "development") continue;
    std::string& note = row.estimate.note;
    note.insert(0, note.empty() ? "not a result: pairs set aside for thresholds and fits" : "not a result; ");
  }
}

std::vector<ScoredCell> scored_cells(std::span<const KeyedPair> pairs) {
  std::vector<ScoredCell> cells;
  cells.reserve(pairs.size());
  for (const auto& pair : pairs) cells.push_back({score_of(pair.key), pair.cell});
  return cells;
}

}  // namespace

BatchRun::BatchRun(const RunContext& context, const Batch& batch)
    : context_(&context),
      counting_(*batch.group, context.machine, context.machine.report || context.shard_count.has_value()),
      counted_(batch.systems.size()) {
  const Cohorts& cohorts = counting_.cohorts();
  const auto sampled = non_mated_sample_cells(cohorts);
  tbb::parallel_for(std::size_t{0}, counted_.size(), [&](std::size_t i) {
    const System& system = *batch.systems[i];
    counted_[i] = std::make_unique<Counted>(Counted{
        &system, CountingNeeds(cohorts, system, context.schedule.metrics, context.experiment.intervals),
        KnownScores(cohorts, system, sampled)});
  });
  for (const auto& counted : counted_) {
    refuse_implausible(*counted->system, counted->known, context.experiment);
    all_.push_back(counted.get());
  }
}

void BatchRun::store_shard(Shard shard) { context_->shards.store(counting_, all_, shard); }

void BatchRun::find_figures(std::span<Counted* const> systems, const ResamplingUnits* units) {
  const Cohorts& cohorts = counting_.cohorts();
  std::vector<Evaluated*> evaluated;
  for (Counted* counted : systems) {
    evaluated_[counted] = std::make_unique<Evaluated>(Evaluated{Figures(cohorts, *counted)});
    evaluated.push_back(evaluated_[counted].get());
  }
  do {
    tbb::parallel_for_each(evaluated, [](Evaluated* system) { system->figures.evaluate(); });
  } while (counting_.settle(systems));

  // Many curves are drawn small, so they need fewer points.
  const bool coarse = context_->experiment.systems.size() * cohorts.cohorts().size() > 60;
  for (Evaluated* system : evaluated) {
    if (!context_->machine.report || system->figures.measurements().empty()) continue;
    system->curves = trace_curves(cohorts, system->figures.counted(), coarse);
  }
  if (units != nullptr)
    replicate(cohorts, *units, context_->experiment.intervals.replicates, context_->experiment.seed,
              evaluated);
}

void BatchRun::evaluate(const ResamplingUnits* units, Evaluation& evaluation,
                        std::map<std::string, SystemFindings>& findings) {
  const Cohorts& cohorts = counting_.cohorts();
  if (const auto count = context_->shard_count) {
    context_->shards.merge(counting_, all_, *count);
  } else {
    counting_.count(all_);
  }
  find_figures(all_, units);
  for (const Counted* counted : all_)
    refuse_marker_at_top(*counted->system, counted->known, counted->rocs[Cohorts::all], context_->experiment);
  std::vector<Counted*> again;
  std::ranges::copy_if(all_, std::back_inserter(again),
                       [&](Counted* counted) { return evaluated_[counted]->read_past_tail; });
  for (Counted* counted : again) counted->needs.sampled = true;
  counting_.count(again);
  find_figures(again, units);

  constexpr std::uint64_t density_pairs = 100000;
  const bool only_tails =
      std::ranges::any_of(all_, [](const Counted* counted) { return !counted->needs.sampled; });
  const auto non_mated =
      spread_cells(cohorts.roster(), evaluated, Truth::non_mated, cohorts.cohorts()[Cohorts::all].non_mated,
                   context_->machine.report && only_tails ? density_pairs : 0);
  for (Counted* counted : all_) findings[counted->system->name];
  tbb::parallel_for_each(all_, [&](Counted* counted) {
    Evaluated& system = *evaluated_.at(counted);
    const auto subjects = set_intervals(cohorts, system.figures, context_->experiment.intervals);
    findings.at(counted->system->name).datasets = datasets(system, subjects, non_mated);
  });
  for (Counted* counted : all_) {
    const std::string& name = counted->system->name;
    SystemFindings& found = findings[name];
    evaluation.systems[name] = outcome(*evaluated_[counted]);
    found.rows = make_rows(cohorts, evaluated_[counted]->figures, evaluation);
    mark_development_rows(found.rows);
    if (auto warning = implausibility_warning(*counted->system, counted->known))
      found.warnings.push_back(std::move(*warning));
  }
}

std::vector<Dataset> BatchRun::datasets(Evaluated& evaluated, std::span<const EffectiveSubjects> subjects,
                                        std::span<const Cell> non_mated) const {
  const Cohorts& cohorts = counting_.cohorts();
  const Counted& counted = evaluated.figures.counted();
  std::vector<Dataset> datasets = std::move(evaluated.figures.series());
  const double level = context_->experiment.intervals.level;
  std::ranges::move(fmrs_within_cohorts(cohorts, evaluated.figures, level), std::back_inserter(datasets));
  if (context_->machine.report && !evaluated.figures.measurements().empty()) {
    for (const auto& curve : evaluated.curves) {
      if (!curve.errors.empty())
        datasets.push_back(curve_dataset(cohorts, counted, curve, subjects[curve.cohort].mated, level));
    }
    add_threshold_datasets(cohorts, evaluated.figures, datasets);
    add_density_datasets(cohorts, counted, non_mated, datasets);
    add_worst_datasets(cohorts, counted, context_->experiment.thumbnails, datasets);
  }
  add_short_thresholds(cohorts, evaluated.figures, datasets);
  return datasets;
}

SystemOutcome BatchRun::outcome(const Evaluated& evaluated) const {
  const Counted& counted = evaluated.figures.counted();
  SystemOutcome outcome{counted.system->pairs, counted.system->source, counted.system->sign};
  if (context_->experiment.designs.empty()) return outcome;
  const ExactRoc& all = counted.rocs[Cohorts::all];
  outcome.mated = scored_cells(all.mated());
  outcome.tail = scored_cells(all.subsamples().front().pairs);
  outcome.tail_floor = score_of(all.subsamples().front().floor);
  if (!counted.needs.searches) return outcome;
  const CohortSearches& searches = evaluated.figures.searches(Cohorts::all);
  CohortSearches::Scratch scratch;
  const mb_searches seen = searches.evidence({}, scratch);
  for (std::size_t i = 0; i < seen.count; ++i)
    outcome.searches.push_back({searches.probes()[i], seen.items[i]});
  return outcome;
}

}  // namespace matchbench
