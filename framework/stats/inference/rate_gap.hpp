// The gap between two rates: one test, and intervals that agree with it.
#pragma once

#include "stats/inference/intervals.hpp"

namespace matchbench {

/// Independent trials, or what dependent ones are worth. Neither count need be whole.
struct EventCount {
  double events, trials;

  double rate() const { return events / trials; }
};

/// Fisher's exact test with the mid-p rule, as twice the tail in which `higher` has as many events or more.
double fisher_mid_p(EventCount higher, EventCount lower);

/// The intervals are of the profile likelihood. Each one's lower end is moved down just so far that it
/// leaves out "no gap" exactly when `p()` is below 1 - `level`.
class RateGap {
 public:
  /// Both have trials, and `higher` has the higher rate or the same.
  RateGap(EventCount higher, EventCount lower);

  double p() const { return p_; }
  /// Higher minus lower, within -1 to 1.
  Interval difference(double level) const;
  /// Higher over lower. The upper end is infinite if `lower` has no events.
  Interval ratio(double level) const;

 private:
  EventCount higher_, lower_;
  double p_;
  double excess_ = 0;  ///< By how many standard deviations the likelihood overstates the test.
};

}  // namespace matchbench
