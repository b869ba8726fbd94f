#include "stats/inference/rate_gap.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>
#include <utility>

#include "stats/inference/significance.hpp"

namespace matchbench {
namespace {

/// The chance of the 2 x 2 tables that have more in cells `a` and `d`, and less in `b` and `c`, over that
/// of the table itself. Infinite where that overflows.
double weight_beyond(double a, double b, double c, double d) {
  double sum = 0;
  for (double term = 1; b > 0 && c > 0 && std::isfinite(sum) && term > 1e-17 * sum; --b, --c) {
    term *= b * c / (++a * ++d);
    sum += term;
  }
  return sum;
}

/// Twice the log of how much likelier the count is at its own rate than at `rate`.
double deviance(EventCount count, double rate) {
  const auto part = [](double seen, double expected) {
    return seen > 0 ? seen * std::log(seen / expected) : 0;
  };
  return 2 * (part(count.events, count.trials * rate) +
              part(count.trials - count.events, count.trials * (1 - rate)));
}

/// The rate at which the slope of the log likelihood is `pull`.
double rate_at_slope(EventCount count, double pull) {
  const double middle = pull + count.trials;
  const double root = std::sqrt(std::max(middle * middle - 4 * pull * count.events, 0.0));
  return std::min(middle > 0 ? 2 * count.events / (middle + root) : (middle - root) / (2 * pull), 1.0);
}

/// The same for the slope against the log of the rate. Where every trial is an event, that slope is the same
/// at every rate, so a sliver of a further trial is added.
double rate_at_log_slope(EventCount count, double pull) {
  if (pull >= count.events) return 0;
  return (count.events - pull) / (std::max(count.trials, count.events + 1e-6) - pull);
}

/// The rates, `reach` standard deviations from what was seen, at which `falling` stands lowest against
/// `rising`. There the two likelihoods' slopes are opposite, so one number is searched for.
template <class RateAt>
std::pair<double, double> drawn_together(EventCount falling, EventCount rising, double reach,
                                         RateAt rate_at) {
  double near = 1e-12;
  double far = 1e6 * (falling.trials + rising.trials);
  for (int halving = 0; halving < 56; ++halving) {
    const double pull = std::sqrt(near * far);
    const double distance =
        deviance(falling, rate_at(falling, pull)) + deviance(rising, rate_at(rising, -pull));
    (distance < reach * reach ? near : far) = pull;
  }
  return {rate_at(falling, near), rate_at(rising, -near)};
}

double least_difference(EventCount first, EventCount second, double reach) {
  const auto [one, other] = drawn_together(first, second, reach, rate_at_slope);
  return one - other;
}

double least_ratio(EventCount first, EventCount second, double reach) {
  if (first.events == 0) return 0;
  const auto [one, other] = drawn_together(first, second, reach, rate_at_log_slope);
  return one / other;
}

}  // namespace

double fisher_mid_p(EventCount higher, EventCount lower) {
  const double a = higher.events;
  const double b = higher.trials - higher.events;
  const double c = lower.events;
  const double d = lower.trials - lower.events;
  const double further = weight_beyond(a, b, c, d);
  return std::min(1.0, (1 + 2 * further) / (1 + further + weight_beyond(b, a, d, c)));
}

RateGap::RateGap(EventCount higher, EventCount lower) : higher_(higher), lower_(lower) {
  const double pooled = (higher.events + lower.events) / (higher.trials + lower.trials);
  const double root = std::sqrt(std::max(deviance(higher, pooled) + deviance(lower, pooled), 0.0));
  p_ = std::max(fisher_mid_p(higher, lower), normal_p(root));
  if (p_ > 1e-300) excess_ = root - std::numbers::sqrt2 * boost::math::erfc_inv(p_);
}

Interval RateGap::difference(double level) const {
  const double reach = normal_quantile(level);
  return {least_difference(higher_, lower_, reach + excess_), -least_difference(lower_, higher_, reach)};
}

Interval RateGap::ratio(double level) const {
  const double reach = normal_quantile(level);
  return {least_ratio(higher_, lower_, reach + excess_), 1 / least_ratio(lower_, higher_, reach)};
}

}  // namespace matchbench
