// Which thresholds the findings look at, and in what order.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/evaluation.hpp"

namespace matchbench {

/// Null for a count of the host's own.
const OutputInfo* find_output(const Results& results, std::string_view metric, std::string_view output);

/// 1 if higher is better, -1 if lower, 0 if neither. Unlike `better`, it holds for an FMR too.
int good_direction(const OutputInfo& output);

/// A metric that gives both error rates at a threshold that all cohorts share.
struct OperatingPoint {
  const MetricInfo* metric;
  const OutputInfo* output;  ///< Its rate of mated pairs.
  double allowed;            ///< The false matches that its target FMR allows; NaN for a fixed threshold.
  bool tested = false;       ///< Whether leads and gaps are looked for there.

  bool steady() const { return !(allowed < steady_errors); }
  bool rests_on_a_handful() const { return allowed < handful_of_errors; }
  /// Few systems run at an FMR above 1%.
  bool deployed() const { return !(metric->fmr > 0.0101); }
};

/// The most telling first: fixed thresholds, which the user chose; then FMRs that are deployed and steady,
/// by their nearness to 0.1%; the rest of those deployed; the others; and last those that rest on a handful.
/// Every fixed threshold is tested, and the first three targets that allow a false match.
std::vector<OperatingPoint> operating_points(const Results& results);

/// The point that `metric` is, or null.
const OperatingPoint* point_of(std::span<const OperatingPoint> points, const std::string& metric);

}  // namespace matchbench
