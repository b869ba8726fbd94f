// Intervals for metrics that compare cohorts' error rates at one threshold, such as the fairness gaps.
//
// Chance pulls equal cohorts apart, and resampling pulls them further, so an interval about such a figure's
// own replicates excludes "no gap" far too often. The cohorts' rates have honest intervals, so the figure's
// is the span of its values over the rates that those allow.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/results/estimate.hpp"
#include "estimation/figures.hpp"
#include "matchbench/abi.h"

namespace matchbench {

/// Visits the rates within the cohorts' intervals at which differences and ratios between them are least and
/// greatest. A rate is NaN where a cohort has no such pairs.
void for_extreme_rates(std::span<const Estimate> fmrs, std::span<const Estimate> fnmrs,
                       const std::function<void(std::span<const mb_error_rates>)>& visit);

/// The span of each figure over the cohorts' rates. It is the figure alone if that does not follow from them.
std::vector<Interval> span_over(const Measurement& measurement, std::span<const Estimate> fmrs,
                                std::span<const Estimate> fnmrs);

/// Chance only pulls equal cohorts apart. So where a metric has no `from_rates`, its replicates show how
/// large a gap may be, but not that there is one.
void open_towards_equality(Figure& figure, int better);

}  // namespace matchbench
