// Intervals for metrics that compare cohorts' error rates at one threshold, such as the fairness gaps.
//
// Chance pulls equal cohorts apart, and resampling pulls them further, so an interval about such a figure's
// own replicates excludes "no gap" far too often. The cohorts' rates have honest intervals, so the figure's
// is the span of its values over the rates that those allow.
#pragma once

#include <span>
#include <vector>

#include "estimation/figures.hpp"
#include "stats/inference/intervals.hpp"

namespace matchbench {

/// The span of each of the measurement's outputs as its cohorts' rates move within their intervals. A rate is
/// NaN where a cohort has no such pairs. The span is NaN for an output that the rates alone do not give.
std::vector<Interval> gap_bounds(const Figures& figures, const Measurement& measurement,
                                 std::span<const Estimate> fmrs, std::span<const Estimate> fnmrs);

}  // namespace matchbench
