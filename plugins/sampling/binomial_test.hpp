// The size of a test that passes if Clopper and Pearson's upper bound on an error rate meets a limit.
//
// Such a test allows some number of errors. Its power falls as trials are added, until there are enough to
// allow one more, where it jumps: a sawtooth. So the search is over the errors allowed.
#pragma once

#include <boost/math/special_functions/beta.hpp>

#include "goal.hpp"
#include "matchbench/errors.hpp"

namespace sampling {

/// The least whole number from `low` up at which `holds`, which stays true from there on.
template <class Holds>
double least_where(double low, const Holds& holds) {
  double high = low;
  for (double step = 1; !holds(high); step *= 2) {  // NOLINT(*-flp30-c,*FloatLoopCounter): whole numbers
    low = high + 1;
    high += step;
  }
  while (low < high) {
    const double middle = std::floor((low + high) / 2);
    if (holds(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return high;
}

class BinomialTest {
 public:
  /// `rate` is the true error rate, which must be below `limit`. Each subject is worth `per_subject`
  /// trials. If that is above 1, the bound is a requirement's for several trials a subject: it counts one
  /// more subject who fails at least half of them, and adds the share who may always fail and were missed.
  BinomialTest(double limit, double confidence, double rate, double per_subject = 1)
      : limit_(limit),
        confidence_(confidence),
        rate_(rate),
        per_subject_(per_subject),
        handicap_(std::max(0.0, mb::difficult_share(rate) * per_subject - 1)) {}

  /// The fewest trials among which `errors` still pass.
  double trials_for(double errors) const {
    return least_where(errors + 1, [&](double trials) { return passes(errors, trials); });
  }
  /// The most errors that pass among `trials`; -1 if not even none do.
  double errors_allowed(double trials) const {
    return least_where(0, [&](double errors) { return !passes(errors, trials); }) - 1;
  }
  double power(double trials) const { return chance_of_at_most(errors_allowed(trials), trials, rate_); }

  /// The fewest trials that have the power.
  double first_trials(double wanted) const {
    const auto peak_reaches = [&](double errors) {
      return chance_of_at_most(errors, trials_for(errors), rate_) >= wanted;
    };
    const double found = least_where(0, peak_reaches);
    double errors = std::max(0.0, found - jitter(found));
    while (!peak_reaches(errors)) ++errors;
    return trials_for(errors);
  }

  /// The fewest trials from which on every larger number has the power too.
  double steady_trials(double wanted) const {
    const auto trough_reaches = [&](double errors) {
      return chance_of_at_most(errors, trials_for(errors + 1) - 1, rate_) >= wanted;
    };
    const double found = least_where(0, trough_reaches);
    double errors = found + jitter(found);
    while (errors > 0 && trough_reaches(errors - 1)) --errors;
    return trials_for(errors);
  }

 private:
  static double chance_of_at_most(double errors, double trials, double rate) {
    if (errors < 0 || errors >= trials) return errors < 0 ? 0 : 1;
    return boost::math::ibetac(errors + 1, trials - errors, rate);
  }
  bool passes(double errors, double trials) const {
    const double counted = errors + handicap_;
    return chance_of_at_most(counted, trials, limit_) <= 1 - confidence_ &&
           (per_subject_ <= 1 ||
            (1 - counted / trials) * (1 - mb::error_free_bound(trials / per_subject_, 1 - confidence_)) >=
                1 - limit_);
  }
  /// The teeth rise with the errors allowed, but whole trials can put this many of them out of order.
  double jitter(double errors) const { return std::ceil(3 + 4 * limit_ * std::sqrt(errors)); }

  double limit_, confidence_, rate_, per_subject_, handicap_;
};

}  // namespace sampling
