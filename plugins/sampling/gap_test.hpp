// The size of a test for a gap between two groups.
#pragma once

#include <boost/math/special_functions/erf.hpp>

#include "goal.hpp"

namespace sampling {

inline double normal_quantile(double chance) {
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * chance);
}

/// For each of two groups, to tell two error rates apart in a two-sided test. This is Fleiss's formula with
/// its continuity correction, which follows Fisher's exact test.
inline double trials_to_tell_apart(double lower, double higher, double alpha, double power) {
  const double mean = (lower + higher) / 2;
  const double gap = higher - lower;
  const double plain =
      square((normal_quantile(1 - alpha / 2) * std::sqrt(2 * mean * (1 - mean)) +
              normal_quantile(power) * std::sqrt(lower * (1 - lower) + higher * (1 - higher))) /
             gap);
  return round_up(plain / 4 * square(1 + std::sqrt(1 + 4 / (plain * gap))));
}

}  // namespace sampling
