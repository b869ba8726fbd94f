#include "comparisons/operating_points.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/lists.hpp"
#include "matchbench/abi.h"

namespace matchbench {
namespace {

double most_non_mated(const Results& results, const MetricInfo& metric) {
  const std::string_view cohort = metric.threshold_from == ThresholdFrom::development ? "development" : "all";
  double most = 0;
  for (const MetricRow& row : results.metrics) {
    if (row.output == "non_mated" && row.metric == counts_name(metric.over) && row.cohort == cohort)
      most = std::max(most, row.estimate.value);
  }
  return most;
}

std::tuple<int, double> unfitness(const OperatingPoint& point) {
  const double fmr = point.metric->fmr;
  if (std::isnan(fmr)) return {0, 0};
  if (point.rests_on_a_handful()) return {4, -fmr};
  if (!point.deployed()) return {3, fmr};
  if (!point.steady()) return {2, -fmr};
  return {1, std::abs(std::log10(fmr) + 3.01)};
}

}  // namespace

const OutputInfo* find_output(const Results& results, std::string_view metric, std::string_view output) {
  const MetricInfo* info = find_named(results.metric_infos, metric);
  return info != nullptr ? find_named(info->outputs, output) : nullptr;
}

int good_direction(const OutputInfo& output) {
  if (output.role == OutputRole::error_rate) return -1;
  return output.role == OutputRole::success_rate ? 1 : output.better;
}

std::vector<OperatingPoint> operating_points(const Results& results) {
  std::vector<OperatingPoint> points;
  for (const MetricInfo& metric : results.metric_infos) {
    const auto of_mated = std::ranges::find_if(metric.outputs, [](const OutputInfo& output) {
      return output.type == MB_OUTPUT_OF_MATED && output.better != 0;
    });
    const auto has = [&](std::uint32_t type) {
      return std::ranges::count(metric.outputs, type, &OutputInfo::type) > 0;
    };
    // A summary of the whole curve may also give the rates at the threshold that it picked for each cohort.
    if (metric.threshold_from == ThresholdFrom::cohort || of_mated == metric.outputs.end() ||
        !has(MB_OUTPUT_OF_NON_MATED) || has(MB_OUTPUT_OF_CURVE))
      continue;
    const double pairs = most_non_mated(results, metric);
    points.push_back({&metric, &*of_mated, std::floor(metric.fmr * pairs * (1 + 1e-12))});
  }
  std::ranges::stable_sort(points, {}, unfitness);
  int targets_left = 3;
  for (OperatingPoint& point : points)
    point.tested = std::isnan(point.allowed) || (point.allowed > 0 && targets_left-- > 0);
  return points;
}

const OperatingPoint* point_of(std::span<const OperatingPoint> points, const std::string& metric) {
  const auto found =
      std::ranges::find_if(points, [&](const OperatingPoint& point) { return point.metric->name == metric; });
  return found == points.end() ? nullptr : &*found;
}

}  // namespace matchbench
