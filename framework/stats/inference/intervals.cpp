#include "stats/inference/intervals.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <limits>

namespace matchbench {
namespace {

/// Boost's default works in long double, several times slower for no digit that is shown.
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

}  // namespace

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
  return quantile(boost::math::normal_distribution<double, InDoubles>(), (1 + level) / 2);
}

double student_quantile(double level, double degrees_of_freedom) {
  return quantile(boost::math::students_t_distribution<double, InDoubles>(degrees_of_freedom),
                  (1 + level) / 2);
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
  return {hits > negligible ? boost::math::ibeta_inv(hits, misses + 1, outside, InDoubles()) : 0,
          misses > negligible ? boost::math::ibetac_inv(hits + 1, misses, outside, InDoubles()) : 1};
}

double effective_count(double p, double variance, const Support& support) {
  if (support.independent) return support.most;
  const bool varies = p > 0 && p < 1 && variance > 0;
  // Drawing n subjects of n understates a variance by 1/n.
  const double unbiased = variance / (1 - 1 / std::max(support.subjects, 2.0));
  return std::min(varies ? p * (1 - p) / unbiased : support.fallback, support.most);
}

double difficult_share_at(double p) { return std::clamp(10 * std::min(p, 1 - p), difficult_share, 1.0); }

Interval proportion_interval(double p, double variance, const Support& support, double level) {
  if (support.independent) return beta_interval(p, support.most, level);
  if (support.subjects < 2) return {0, 1};
  const double shrinkage =
      std::pow(normal_quantile(level) / student_quantile(level, support.subjects - 1), 2);
  const auto [low, high] = beta_interval(p, effective_count(p, variance, support) * shrinkage, level);
  const double unseen = beta_interval(0, effective_count(0, 0, support) * shrinkage, level).high;
  return {std::min(low, 1 - unseen), std::max(high, unseen)};
}

Interval interval_of(double value, const Uncertainty& uncertainty, double level) {
  const auto& [shape, variance, support, range] = uncertainty;
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  if (shape == Uncertainty::Shape::none) return {none, none};
  if (shape == Uncertainty::Shape::proportion) return proportion_interval(value, variance, support, level);
  const double reach = student_quantile(level, std::max(support.subjects - 1, 1.0)) * std::sqrt(variance);
  const bool ratio = shape == Uncertainty::Shape::log_normal;
  return {std::max(range.low, ratio ? value * std::exp(-reach) : value - reach),
          std::min(range.high, ratio ? value * std::exp(reach) : value + reach)};
}

}  // namespace matchbench
