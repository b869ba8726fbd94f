// Intervals for metrics that compare cohorts' error rates at one threshold, such as the fairness gaps.
//
// Chance pulls equal cohorts apart, and resampling pulls them further, so an interval about such a figure's
// own replicates excludes "no gap" far too often. The cohorts' rates have honest intervals, so the figure's
// is the span of its values over the rates that those allow.
#pragma once

#include <span>
#include <vector>

#include "estimation/figures.hpp"
#include "stats/intervals.hpp"

namespace matchbench {

/// Each cohort's FMR and then each one's FNMR, in the order of `Measurement::rates`, at the metric's
/// threshold. Empty unless it reads cohorts at one threshold. `rocs` are by cohort.
std::vector<double> sibling_rates(const Measurement& measurement, std::span<const mb_roc> rocs);

/// The span of each output as `measurement.rates` move within their intervals. It is NaN for an output that
/// does not follow from those rates alone.
std::vector<Interval> gap_bounds(const Figures& figures, const Measurement& measurement);

}  // namespace matchbench
