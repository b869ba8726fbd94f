// A design's estimate, with what its interval needs to know of the sample.
#pragma once

#include <cmath>

#include "matchbench/abi.h"
#include "sampling/population.hpp"

namespace matchbench::sampling {

class SurveyEstimate {
 public:
  /// `found` is about the domain of `units`.
  SurveyEstimate(const mb_estimate& found, const Units& units);

  /// With a two-sided interval: Student's for a mean and, for an outcome of 0 or 1, Clopper and Pearson's if
  /// the sample `is_binomial`, else Korn and Graubard's.
  Estimate at_level(double level) const;
  Estimate standard_error() const;

  /// Whether it is a plain share of independent trials of equal weight.
  bool is_binomial() const { return plain_ && std::isinf(population_); }
  double rows() const { return rows_; }
  double clusters() const { return clusters_; }  ///< Of the first stage.

 private:
  mb_estimate found_;
  double rows_ = 0, clusters_ = 0;
  double error_free_trials_ = 0;  ///< The independent trials that the sample is worth if it holds no error.
  bool binary_;
  bool plain_;             ///< One binary outcome a unit, all of one stratum and weight.
  double population_ = 0;  ///< That such a sample stands for.
};

}  // namespace matchbench::sampling
