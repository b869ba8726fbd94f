// A design's estimate, with what its interval needs to know of the sample.
#pragma once

#include <cmath>
#include <vector>

#include "matchbench/abi.h"
#include "sampling/population.hpp"
#include "stats/inference/intervals.hpp"

namespace matchbench::sampling {

class SurveyEstimate {
 public:
  /// `found` is about the domain of `units`.
  SurveyEstimate(const mb_estimate& found, const Units& units);

  /// With a two-sided interval: Student's for a mean and, for an outcome of 0 or 1, Clopper and Pearson's if
  /// the sample `is_binomial`, else Korn and Graubard's.
  Estimate at_level(double level) const;
  /// The same for a verdict. It also allows for a cluster that the sample happens to lack, which moves a rate
  /// in `direction`, and for errors in strata where it shows few or none.
  Interval cautious(double level, double direction) const;
  Estimate standard_error() const;

  /// Whether it is a plain share of independent trials of equal weight.
  bool is_binomial() const { return plain_ && std::isinf(population_); }
  bool is_census() const { return std::isinf(error_free_trials()) && !varies(); }
  double value() const { return found_.value; }
  double rows() const { return rows_; }
  double sum() const { return sum_; }            ///< Of the outcomes, without their weights.
  double subjects() const { return subjects_; }  ///< The units of the second stage, or of the only one.

  /// The same estimate from `growth` times the sample.
  SurveyEstimate grown(double growth) const;

 private:
  /// The whole sample or one stratum, and the independent trials that it is worth if it holds no error.
  struct Part {
    double share, error_free_trials;
  };

  double error_free_trials() const { return parts_[0].error_free_trials; }
  /// A few clusters make most errors, and a sample that happens to lack them looks both better and steadier
  /// than the truth. This moves a rate in `direction` as one more of the heaviest stratum would, with at
  /// least half of its rows.
  SurveyEstimate with_unseen_cluster(double direction) const;
  /// `at_level`'s interval of a rate, and the same with all that a sample without errors would leave open.
  Interval rate_interval(double level) const;
  Interval with_missed_errors(Interval interval, double level) const;
  bool varies() const { return found_.standard_error > 1e-12 * std::abs(found_.value); }

  mb_estimate found_;
  double rows_ = 0, sum_ = 0, subjects_ = 0;
  double clusters_ = 0;      ///< Of the first stage.
  std::vector<Part> parts_;  ///< The whole comes first.
  bool binary_;
  bool plain_;             ///< One binary outcome a unit, all of one stratum and weight.
  double population_ = 0;  ///< That such a sample stands for.
};

}  // namespace matchbench::sampling
