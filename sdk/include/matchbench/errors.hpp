// What few errors can show. The host's bounds and the designs' sizes rest on the same rules.
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace mb {

/// The rule of 30: a rate that rests on fewer errors is not known to within a third.
inline constexpr std::uint64_t steady_errors = 30;

/// The rate at which so many independent trials would show no error with only this `chance`: Clopper and
/// Pearson's upper bound on none. At a chance of 0.05 it is about 3 / `trials`.
inline double error_free_bound(double trials, double chance) {
  return -std::expm1(std::log(chance) / trials);
}

/// A few difficult subjects make most errors, and a test that happens to lack them looks both better and
/// steadier than the truth. A verdict therefore allows for one more, who fails at least this share of trials.
inline constexpr double least_difficult_share = 0.5;

/// The share of trials that such a subject fails where the overall `rate` is one of errors or of successes.
inline double difficult_share(double rate) {
  return std::clamp(10 * std::min(rate, 1 - rate), least_difficult_share, 1.0);
}

}  // namespace mb
