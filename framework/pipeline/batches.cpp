#include "pipeline/batches.hpp"

#include <cmath>
#include <map>
#include <numeric>

#include "base/memory.hpp"
#include "estimation/batch.hpp"
#include "matchbench/random.hpp"
#include "stats/inference/intervals.hpp"

namespace matchbench {
namespace {

/// Counts the batch's fusions again, each scoring all the pairs with its fit for `fold`.
void evaluate_fits(const RunContext& context, const Batch& batch, std::uint32_t fold,
                   Evaluation& evaluation) {
  std::vector<System> systems;
  for (const System* system : batch.systems) {
    if (!system->fits.empty()) systems.emplace_back(*system).source = system->fits[fold];
  }
  if (systems.empty()) return;
  Batch fitted{batch.group};
  for (const System& system : systems) fitted.systems.push_back(&system);
  std::map<std::string, SystemFindings> unused;
  BatchRun(context, fitted).evaluate(nullptr, evaluation, unused);
}

/// For each fold and replicate, 1 or -1. All figures share them, so what two fits have in common cancels.
std::vector<std::vector<float>> replicate_signs(const Experiment& experiment, std::uint32_t folds) {
  mb::Random random(mb::subseed(experiment.seed, "variation of fits"));
  std::vector signs(folds, std::vector<float>(experiment.intervals.replicates));
  for (auto& fold : signs) {
    for (float& sign : fold) sign = random.below(2) == 0 ? 1 : -1;
  }
  return signs;
}

/// Adds the variation of the fit to the replicates of each cross-validated fusion's figures, so that every
/// comparison allows for it. The bootstrap alone holds the fit still, and so finds one rule better on one
/// seed and its rival on the next.
///
/// Each fold's fit has left out one group of subjects. So the figures that the K fits give on the same pairs
/// are those of a jackknife, whose variance is (K-1)/K times their sum of squares.
void add_fit_variation(const RunContext& run, const Budget& budget, Evaluation& evaluation) {
  const Experiment& experiment = run.experiment;
  const std::uint32_t folds = experiment.development ? experiment.development->folds : 0;
  if (folds == 0 || experiment.intervals.replicates == 0) return;
  Experiment counts_only = experiment;
  counts_only.intervals.replicates = 0;
  counts_only.designs.clear();
  Machine without_report = run.machine;
  without_report.report = false;
  const Shards no_shards(run.machine.cache, experiment.resolved);
  const RunContext context{counts_only, without_report, run.schedule, no_shards, std::nullopt};

  std::map<FigureKey, std::vector<double>> values;
  for (std::uint32_t fold = 0; fold < folds; ++fold) {
    Evaluation refitted;
    for (const Batch& batch : budget.batches) evaluate_fits(context, batch, fold, refitted);
    for (const auto& [key, figure] : refitted.figures) values[key].push_back(figure.estimate.value);
  }

  // K fits show their variance only roughly, which Student's quantile allows for.
  const double count = folds;
  const double level = experiment.intervals.level;
  const double scale =
      std::sqrt((count - 1) / count) * student_quantile(level, count - 1) / normal_quantile(level);
  const auto signs = replicate_signs(experiment, folds);
  for (const auto& [key, by_fold] : values) {
    const double mean = std::reduce(by_fold.begin(), by_fold.end()) / count;
    const auto figure = evaluation.figures.find(key);
    if (figure == evaluation.figures.end() || by_fold.size() < folds || !std::isfinite(mean)) continue;
    auto& deviations = figure->second.deviations;
    for (std::uint32_t fold = 0; fold < folds; ++fold) {
      const auto shift = static_cast<float>(scale * (by_fold[fold] - mean));
      for (std::size_t i = 0; i < deviations.size(); ++i) deviations[i] += signs[fold][i] * shift;
    }
  }
}

}  // namespace

void evaluate_batches(const RunContext& context, const Budget& budget, const ResamplingUnits* units,
                      Evaluation& evaluation, std::map<std::string, SystemFindings>& findings) {
  for (const Unmetered planned; const Batch& batch : budget.batches)
    BatchRun(context, batch).evaluate(units, evaluation, findings);
  add_fit_variation(context, budget, evaluation);
}

}  // namespace matchbench
