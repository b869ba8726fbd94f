#include "comparisons/searches.hpp"

#include <algorithm>
#include <cmath>

namespace matchbench {

SearchScope::SearchScope(const Experiment& experiment, const FigureFinder& finder, const Results& results)
    : figures(finder), level(experiment.intervals.level), points(operating_points(results)) {
  for (const GroupingInfo& grouping : results.groupings) {
    const CohortKey key = CohortKey::parse(grouping.name);
    const bool listed = std::ranges::any_of(experiment.cohorts, [&](const auto& names) {
      return std::ranges::equal(names, key.attributes(), {}, &AttributeName::name);
    });
    if (listed && !grouping.crossed && !key.has("rater")) groupings.push_back(&grouping);
  }
}

double errors_behind(const Figure& figure, const OutputInfo& output) {
  if (output.role != OutputRole::error_rate && output.role != OutputRole::success_rate) return undefined;
  if (output.type == MB_OUTPUT_OF_CURVE || figure.trials == 0) return undefined;
  const double rate =
      output.role == OutputRole::error_rate ? figure.estimate.value : 1 - figure.estimate.value;
  return std::round(rate * static_cast<double>(figure.trials));
}

}  // namespace matchbench
