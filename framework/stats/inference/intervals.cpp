#include "stats/inference/intervals.hpp"
#include "matchbench/errors.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <limits>

namespace matchbench {

double replicate_variance(std::span<const float> values) {
  double count = 0;
  double sum = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    count += 1;
    sum += value;
  }
  if (count < 2) return std::numeric_limits<double>::quiet_NaN();
  const double mean = sum / count;
  double squares = 0;
  for (const double value : values) {
    if (std::isfinite(value)) squares += (value - mean) * (value - mean);
  }
  return squares / (count - 1);
}

double resampled_variance(std::span<const float> subjects, std::span<const float> pairs) {
  const double variance = replicate_variance(subjects);
  const double of_pairs = replicate_variance(pairs);
  return std::isnan(of_pairs) ? variance : std::max(variance - 2 * of_pairs, variance / 3);
}

double normal_quantile(double level) {
  return quantile(boost::math::normal_distribution<double>(), (1 + level) / 2);
}

double student_quantile(double level, double degrees_of_freedom) {
  return quantile(boost::math::students_t_distribution<double>(degrees_of_freedom), (1 + level) / 2);
}

double simultaneous_level(double level, double intervals) { return 1 - (1 - level) / intervals; }

Interval beta_interval(double p, double trials, double level) {
  const double outside = (1 - level) / 2;
  const double hits = p * trials;
  const double misses = (1 - p) * trials;
  // Above this the normal interval is as good, and Boost's series may not end.
  constexpr double countless = 1e8;
  if (std::min(hits, misses) > countless) {
    const double reach = normal_quantile(level) * std::sqrt(p * (1 - p) / trials);
    return {p - reach, p + reach};
  }
  // Below this a bound is 0 or 1 to every digit of a double, and Boost's search for it may not end.
  constexpr double negligible = 1e-3;
  return {hits > negligible ? boost::math::ibeta_inv(hits, misses + 1, outside) : 0,
          misses > negligible ? boost::math::ibetac_inv(hits + 1, misses, outside) : 1};
}

double unbiased_variance(double variance, const Support& support) {
  return variance / (1 - 1 / std::max(support.subjects, 2.0));
}

double effective_count(double p, double variance, const Support& support) {
  if (support.independent) return support.most;
  const bool varies = p > 0 && p < 1 && variance > 0;
  return std::min(varies ? p * (1 - p) / unbiased_variance(variance, support) : support.fallback,
                  support.most);
}

double error_free_bound(double trials, double level) { return mb::error_free_bound(trials, (1 - level) / 2); }

Interval allowing_for(double unseen, double p, Interval ends) {
  return {std::min(ends.low, p * (1 - unseen)), std::max(ends.high, p + (1 - p) * unseen)};
}

Interval proportion_interval(double p, double variance, const Support& support, double level) {
  if (support.independent) return beta_interval(p, support.most, level);
  if (support.subjects < 2) return {0, 1};
  // Without events no variance is estimated, and the bound is exact if some units always have them.
  const double eventless = effective_count(0, 0, support);
  const double shrinkage =
      std::pow(normal_quantile(level) / student_quantile(level, support.subjects - 1), 2);
  const auto [low, high] =
      beta_interval(p, p > 0 && p < 1 ? effective_count(p, variance, support) * shrinkage : eventless, level);
  const double unseen = error_free_bound(eventless, level);
  // In a large test, the allowance would double a sound interval for a group of no weight. It fades out.
  constexpr double slight_share = 0.01;
  return allowing_for(std::clamp(2 * (unseen - slight_share), 0.0, unseen), p,
                      {std::min(low, 1 - unseen), std::max(high, unseen)});
}

Interval leaning(std::span<const float> deviations, const Uncertainty& uncertainty, double level) {
  // Replicates show only about half the bias of a figure that is fitted to its sample, and too little of
  // its spread. For skew, Edgeworth's expansion gives 1.45, but a sample understates its own skew.
  constexpr double per_bias = 3;
  const double per_skew = uncertainty.shape == Uncertainty::Shape::proportion ? 0 : 2;
  const auto mean_of = [&](const auto& term) {
    double sum = 0;
    double count = 0;
    for (const double one : deviations) {
      if (!std::isfinite(one)) continue;
      sum += term(one);
      count += 1;
    }
    return sum / count;
  };
  const double bias = mean_of([](double one) { return one; });
  const double variance = replicate_variance(deviations);
  if (!(variance > 0)) return {0, 0};
  const double skew =
      mean_of([&](double one) { return (one - bias) * (one - bias) * (one - bias); }) / variance;
  const Support& support = uncertainty.support;
  const double reach = student_quantile(level, std::max(support.subjects - 1, 1.0)) * std::sqrt(variance);
  const auto unseen = [&](double side) {
    const double further = per_bias * std::max(0.0, -side * bias) + per_skew * std::max(0.0, side * skew);
    return std::sqrt(further * (further + 2 * reach)) / normal_quantile(level);
  };
  return {unseen(-1), unseen(1)};
}

double missed_losses(double mean, const Support& support, double level) {
  return 10 * mean * error_free_bound(support.subjects, level) / normal_quantile(level);
}

Interval interval_of(double value, const Uncertainty& uncertainty, double level, Allowance allowance) {
  const auto& [shape, variance, support, range, unseen] = uncertainty;
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  if (shape == Uncertainty::Shape::none) return {none, none};
  const auto with_unseen = [&, extra = unseen, z = normal_quantile(level)](Interval ends) -> Interval {
    return {extra.low > 0 ? value - std::hypot(value - ends.low, z * extra.low) : ends.low,
            extra.high > 0 ? value + std::hypot(ends.high - value, z * extra.high) : ends.high};
  };
  Interval ends{};
  if (shape == Uncertainty::Shape::proportion) {
    ends = with_unseen(proportion_interval(value, variance, support, level));
    if (allowance == Allowance::full && !support.independent)
      ends = allowing_for(error_free_bound(effective_count(0, 0, support), level), value, ends);
  } else {
    const double reach = student_quantile(level, std::max(support.subjects - 1, 1.0)) * std::sqrt(variance);
    const double scale = shape == Uncertainty::Shape::log_normal ? value : 1;
    ends = with_unseen({value - scale * reach, value + scale * reach});
    // The log scale leans upwards by itself, which may be enough.
    if (shape == Uncertainty::Shape::log_normal)
      ends = {value * std::exp(-reach), std::max(ends.high, value * std::exp(reach))};
  }
  return {std::max(range.low, ends.low), std::min(range.high, ends.high)};
}

}  // namespace matchbench
