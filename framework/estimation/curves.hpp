// The points behind the report's figures. Only the densities are estimates.
#pragma once

#include <vector>

#include "estimation/figures.hpp"

namespace matchbench {

/// A cohort's ROC at about log-spaced FMRs.
struct Curve {
  std::uint32_t cohort;
  std::vector<ScoreKey> thresholds;
  std::vector<mb_errors> errors;
  /// Each point's FNMR at its FMR, less the exact one, in some replicates. Empty where there is no band.
  std::vector<std::vector<float>> deviations;
  std::vector<std::vector<float>> pair_deviations;  ///< Beside those, as in a Figure.
};

/// One for each cohort that has both kinds of pair and is no cell of an FMR matrix.
std::vector<Curve> trace_curves(const Cohorts& cohorts, Counted& counted, bool coarse);

/// `subjects` is the effective number of those with a mated pair.
Dataset curve_dataset(const Cohorts& cohorts, const Counted& counted, const Curve& curve, double subjects,
                      double level);

/// Each cohort's errors at the same thresholds.
void add_threshold_datasets(const Cohorts& cohorts, Figures& figures, std::vector<Dataset>& datasets);

void add_density_datasets(const Cohorts& cohorts, const Counted& counted, std::span<const Cell> non_mated,
                          std::vector<Dataset>& datasets);

void add_worst_datasets(const Cohorts& cohorts, const Counted& counted, bool with_paths,
                        std::vector<Dataset>& datasets);

}  // namespace matchbench
