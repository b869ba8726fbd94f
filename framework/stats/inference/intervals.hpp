// Intervals from the spread of bootstrap replicates.
#pragma once

#include <cmath>
#include <span>

namespace matchbench {

struct Interval {
  double low, high;
};

/// The sample variance of the finite values; NaN if there are fewer than two.
double replicate_variance(std::span<const float> values);

/// Resampling subjects counts the noise of single pairs of subjects three times. `pairs` are replicates of
/// that noise alone, by which it is counted once. They may be empty.
double resampled_variance(std::span<const float> subjects, std::span<const float> pairs);

/// The two-sided normal or Student quantile for a confidence level: 1.96 for 0.95.
double normal_quantile(double level);
double student_quantile(double level, double degrees_of_freedom);

/// The level at which each of `intervals` intervals must stand for all to hold together at `level`.
double simultaneous_level(double level, double intervals);

/// Clopper and Pearson's interval for proportion `p` of `trials`, which need not be whole.
Interval beta_interval(double p, double trials, double level);

/// Its upper end where no trial is an event.
double error_free_bound(double trials, double level);

/// Widens the interval of `p` to hold the rates that it would be, were a further share `unseen` of the units
/// to have events always, or never.
Interval allowing_for(double unseen, double p, Interval ends);

/// What a figure rests on.
struct Support {
  double most = 0;           ///< The cap on a proportion's effective count: the pairs or searches counted.
  double fallback = 0;       ///< The count where nothing varies: the units that can fail as a whole.
  double subjects = 0;       ///< As many subjects with equal shares of the trials would tell as much.
  bool independent = false;  ///< Each of the `most` trials has people of its own.
};

/// Drawing n subjects of n understates a variance by 1/n.
double unbiased_variance(double variance, const Support& support);

/// The independent trials that would give proportion `p` this variance.
double effective_count(double p, double variance, const Support& support);

/// Korn and Graubard's interval: Clopper-Pearson at the effective count. However steady the units that were
/// seen, the test may lack some that always fail, or never do. So it reaches at least as far beyond `p` as
/// the interval of no events reaches beyond 0, unless such units would be under about one in a hundred.
Interval proportion_interval(double p, double variance, const Support& support, double level);

/// All that it takes to give a figure an interval at any level.
struct Uncertainty {
  enum class Shape { none, proportion, normal, log_normal };
  Shape shape = Shape::none;
  double variance = 0;  ///< For `log_normal`, of the logarithm.
  Support support;
  Interval range{-HUGE_VAL, HUGE_VAL};  ///< What is possible.
  /// Further standard errors, downwards and upwards, that the replicates cannot show.
  Interval unseen{0, 0};
};

/// Student's interval holds for a figure that is neither biased nor skewed. But a least cost is too low in a
/// sample as it is in replicates, and a mean of losses seems steadiest where it lacks the large ones. This
/// gives the `unseen` errors by which the interval at `level` leans as the replicates' `deviations` show.
/// A proportion's interval is skewed already, and leans for the bias alone.
Interval leaning(std::span<const float> deviations, const Uncertainty& uncertainty, double level);

/// A mean of losses has no upper limit. This is the `unseen` error that allows for as many subjects as the
/// test may have missed, each with ten times the mean loss.
double missed_losses(double mean, const Support& support, double level);

/// For units that always fail. It fades out of a large test's intervals, but a verdict keeps all of it.
enum class Allowance { fading, full };

/// NaN for the shape `none`.
Interval interval_of(double value, const Uncertainty& uncertainty, double level,
                     Allowance allowance = Allowance::fading);

}  // namespace matchbench
