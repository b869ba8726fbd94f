#include "pipeline/run.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <set>

#include "base/lists.hpp"
#include "base/log.hpp"
#include "base/memory.hpp"
#include "base/text.hpp"
#include "comparisons/comparisons.hpp"
#include "estimation/batch.hpp"
#include "estimation/failure_rates.hpp"
#include "model/description.hpp"
#include "pipeline/assembly.hpp"
#include "pipeline/batches.hpp"
#include "pipeline/exports.hpp"
#include "pipeline/headcount.hpp"
#include "pipeline/over/over.hpp"
#include "pipeline/plan.hpp"
#include "pipeline/provenance.hpp"
#include "pipeline/schedule.hpp"
#include "sampling/designs.hpp"
#include "simulation/raters.hpp"
#include "trials/trials.hpp"

namespace matchbench {
namespace {

bool caches_scores(const Matching& matching) { return (matching.flags() & MB_MATCHER_CHEAP) == 0; }

bool any_cached(const Assembly& assembly) {
  return std::ranges::any_of(assembly.matchings(),
                             [](const auto& entry) { return caches_scores(*entry.second); });
}

bool none_failed(const Assembly& assembly) {
  return std::ranges::all_of(assembly.matchings(),
                             [](const auto& entry) { return entry.second->failure().empty(); });
}

/// Narrows every system to the pairs that `pairs.trials` picks, if given, and adds simulated raters.
void apply_trials(const Experiment& experiment, Study& study, Results& results) {
  std::shared_ptr<const Pairs> trials;
  if (experiment.pairs.trials)
    trials = narrow_to_trials(*experiment.pairs.trials, experiment, study, results);
  for (const SystemSpec& system : experiment.systems) {
    const auto* raters = std::get_if<SimulatedRatersSpec>(&system.source);
    if (raters == nullptr) continue;
    if (!trials || !experiment.population || trials->probes->rows.empty() ||
        trials->references->rows.empty()) {
      throw InputError("simulated raters need simulated faces, and trials to rate", system.where,
                       "give `samples: {simulate: ...}` and `pairs: {trials: ...}`");
    }
    study.systems.push_back(simulate_raters(system.name, *raters, *trials, *study.samples, experiment.seed));
    results.simulated = true;
  }
}

/// An experiment with its inputs read, its matchers run and its fusions fitted.
struct Prepared {
  Prepared(const Experiment& experiment, Registry& registry, const Machine& machine, Assembly& assembly,
           Results& results) {
    // A mistake, or a budget that cannot be met, must show before a matcher has worked for hours.
    if (Results unused; any_cached(assembly))
      const DryRun checked(experiment, registry, machine, assembly, unused);
    study = assembly.study(true);
    apply_trials(experiment, study, results);
    schedule = make_schedule(experiment, study, registry, machine, results);
    budget = plan_budget(schedule, experiment.intervals, machine);
    record_plugins(experiment, schedule, results);
    if (schedule.groups.empty() || any_cached(assembly)) return;
    // A mistake in a design must show before counting, but its files are no part of what shards count.
    Results scratch;
    std::vector<std::string> files;
    run_designs(experiment, schedule.metrics, nullptr, scratch, files);
  }

  Study study;
  Schedule schedule;
  Budget budget;
};

Hash hash_inputs(Assembly& assembly, Results& results) {
  assembly.record_files();
  return plan_hash(results);
}

Results headed_results(const Experiment& experiment) {
  return {.title = experiment.title,
          .seed = experiment.seed,
          .replicates = experiment.intervals.replicates,
          .level = experiment.intervals.level,
          .experiment = experiment.resolved,
          .date = fmt::format("{:%F}", fmt::gmtime(std::time(nullptr))),
          .captions = experiment.captions,
          .identities = experiment.identities};
}

void describe_schedule(const Schedule& schedule, Results& results) {
  for (const auto& metric : schedule.metrics) results.metric_infos.push_back(metric.info());
  tell_apart(results.metric_infos);
  for (const auto& group : schedule.groups) {
    for (const System* system : group.systems) {
      find_named(results.systems, system->name)->distance = system->sign < 0;
    }
    for (const auto& division : group.cohorts->divisions()) {
      if (division.grouping.attributes().empty()) continue;
      GroupingInfo* info = find_named(results.groupings, division.grouping.name());
      if (info == nullptr)
        info = &results.groupings.emplace_back(GroupingInfo{division.grouping.name(), {}, division.crossed});
      add_cohorts(*group.cohorts, division, *info);
    }
  }
}

/// Mated, then non-mated. A pair counts once, however many people rated it.
std::array<std::uint64_t, 2> distinct_pairs(const Cohorts& cohorts) {
  const Cohort& all = cohorts.cohorts()[Cohorts::all];
  if (cohorts.pairs().raters() == nullptr) return {all.mated, all.non_mated};
  std::array<std::set<std::uint64_t>, 2> rated;
  for (std::uint32_t entry = 0; entry < cohorts.pairs().columns(); ++entry) {
    const auto [role, mated] = cohorts.roster().status(entry);
    if ((role & evaluated) != 0) rated.at(mated ? 0 : 1).insert(cohorts.roster().pair_identity(entry));
  }
  return {rated[0].size(), rated[1].size()};
}

void warn_of_protocols(const Schedule& schedule, const IntervalSpec& intervals, Results& results) {
  std::vector<std::string> without_subjects;
  std::vector<std::string> sizes;
  std::set<std::array<std::uint64_t, 2>> counts;
  for (const auto& group : schedule.groups) {
    std::vector<std::string> names;
    for (const System* system : group.systems) names.push_back("`" + system->name + "`");
    if (!group.cohorts->pairs().has_subjects()) without_subjects.push_back(join(names, ", "));
    const auto [mated, non_mated] = *counts.insert(distinct_pairs(*group.cohorts)).first;
    sizes.push_back(fmt::format("{} on {} mated and {} non-mated", join(names, ", "), with_commas(mated),
                                with_commas(non_mated)));
  }
  if (counts.size() > 1)
    results.warnings.push_back("The systems are not evaluated on the same pairs: " + join(sizes, "; ") + ".");
  if (!without_subjects.empty() && intervals.replicates > 0 && !intervals.independent_pairs) {
    results.warnings.push_back(
        fmt::format("There are no subject ids for {}, so pairs were resampled: the intervals are "
                    "optimistic if people appear in more than one pair.",
                    join(without_subjects, ", ")));
  }
}

/// Null for a system that has no scores.
const Cohorts* cohorts_of(const std::string& system, const Schedule& schedule) {
  for (const Group& group : schedule.groups) {
    if (std::ranges::count(group.systems, system, &System::name) > 0) return group.cohorts.get();
  }
  return nullptr;
}

}  // namespace

Results run_experiment(const Experiment& experiment, Registry& registry, const Machine& machine) {
  Results results = headed_results(experiment);
  // Its text has been read, so it may be edited from now on. The experiment that `eval` makes has no file.
  const Hash own_hash =
      std::filesystem::is_regular_file(experiment.file) ? hash_path(experiment.file) : Hash{};
  Assembly assembly(experiment, machine, results);
  const Prepared prepared(experiment, registry, machine, assembly, results);
  // Unless there are shards to look for, inputs are hashed as they are counted.
  Shards shards(machine.cache, experiment.resolved);
  if (shards.attempted()) shards.select(hash_inputs(assembly, results));
  const RunContext context{experiment, machine, prepared.schedule, shards, shards.count()};
  if (context.shard_count) log(LogLevel::info, fmt::format("merging {} shards", *context.shard_count));

  const OverStudies over(experiment, prepared.study, registry, machine);
  const auto units = experiment.intervals.replicates > 0
                         ? std::make_unique<ResamplingUnits>(over.with_groups(prepared.schedule.groups))
                         : nullptr;
  Evaluation evaluation;
  std::map<std::string, SystemFindings> findings;
  evaluate_batches(context, prepared.budget, units.get(), evaluation, findings);
  if (experiment.transactions && std::ranges::none_of(prepared.schedule.metrics, [](const Metric& metric) {
        return metric.spec().over == Over::transactions;
      })) {
    results.warnings.emplace_back(
        "No figure is of transactions: for FRR and FAR, give a metric `over: transactions`.");
  }
  over.evaluate(machine, units.get(), evaluation, findings);

  describe_schedule(prepared.schedule, results);
  warn_of_protocols(prepared.schedule, experiment.intervals, results);
  for (const auto& system : experiment.systems) {
    SystemFindings& found = findings[system.name];
    extend(results.metrics, std::move(found.rows));
    extend(results.datasets, std::move(found.datasets));
    extend(results.warnings, std::move(found.warnings));
    const auto matching = assembly.matchings().find(system.name);
    const Cohorts* cohorts = cohorts_of(system.name, prepared.schedule);
    if (matching == assembly.matchings().end() || cohorts == nullptr) continue;
    for (const TriedSamples& tried : matching->second->record(*assembly.matcher_pairs(), results))
      add_failure_rates(experiment, system.name, *cohorts, tried, units.get(), evaluation, results);
  }
  // Designs come first, as the findings include the verdicts on their collected samples.
  run_designs(experiment, prepared.schedule.metrics, &evaluation, results, assembly.files());
  run_comparisons(experiment, evaluation, results);
  if (machine.save_scores) export_scores(prepared.schedule, split_of(experiment, {}).develops(), results);
  if (machine.save_embeddings) export_embeddings(assembly.matchings(), results);
  assembly.record_files();
  // Listed files are never overwritten.
  if (own_hash != Hash{}) results.files.push_back({"input", experiment.file, own_hash.hex()});
  return results;
}

bool run_shard(const Experiment& experiment, Registry& registry, const Machine& machine) {
  const Shard shard = machine.shard.value_or(Shard());
  Results results = headed_results(experiment);
  Assembly assembly(experiment, machine, results);
  // Scoring dwarfs counting, and counting needs all the mated scores: such shards only score.
  if (any_cached(assembly) || machine.extract_only) {
    const DryRun checked(experiment, registry, machine, assembly, results);
    for (const auto& [name, matching] : assembly.matchings()) {
      if (matching->failure().empty() && caches_scores(*matching)) {
        const Unmetered matchers_own;
        const auto stage = machine.extract_only ? &Matching::extract_shard : &Matching::score_shard;
        ((*matching).*stage)(*assembly.matcher_pairs(), shard);
      }
      if (!matching->failure().empty())
        log(LogLevel::warning, fmt::format("`{}`: {}", name, matching->failure()));
    }
    return none_failed(assembly);
  }
  const Prepared prepared(experiment, registry, machine, assembly, results);
  Shards shards(machine.cache, experiment.resolved);
  shards.select(hash_inputs(assembly, results));
  const RunContext context{experiment, machine, prepared.schedule, shards, shard.count};
  for (const Unmetered planned; const auto& batch : prepared.budget.batches)
    BatchRun(context, batch).store_shard(shard);
  shards.mark_done(shard);
  return none_failed(assembly);
}

}  // namespace matchbench
