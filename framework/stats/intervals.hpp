// Intervals from the spread of bootstrap replicates.
#pragma once

#include <span>

namespace matchbench {

struct Interval {
  double low, high;
};

/// The sample variance of the finite values; NaN if there are fewer than two.
double replicate_variance(std::span<const float> values);

/// The two-sided normal or Student quantile for a confidence level: 1.96 for 0.95.
double normal_quantile(double level);
double student_quantile(double level, double degrees_of_freedom);

/// The level at which each of `intervals` intervals must stand for all to hold together at `level`.
double simultaneous_level(double level, double intervals);

/// Clopper and Pearson's interval for proportion `p` of `trials`, which need not be whole.
Interval beta_interval(double p, double trials, double level);

/// What a proportion rests on.
struct Support {
  double most;      ///< The effective count's cap: the pairs or searches counted.
  double fallback;  ///< The count to start from where the replicates do not vary.
  double subjects;
};

/// Korn and Graubard's interval: Clopper-Pearson at the effective count p(1-p) / variance.
Interval proportion_interval(double p, double variance, const Support& support, double level);

}  // namespace matchbench
