// What results record of each entry of `comparisons`: a dataset `compared`, and its rows.
#pragma once

#include <string_view>
#include <vector>

#include "base/results/results.hpp"
#include "experiment/comparison_spec.hpp"

namespace matchbench {

Dataset compared_dataset(const ComparisonSpec& spec);

/// The reverse, in the experiment's order. Only the kinds, values, systems, cohorts, origins and `adjust_for`
/// come back.
std::vector<ComparisonSpec> recorded_comparisons(const Results& results);

/// Undefined if there is no such row.
Estimate comparison_estimate(const Results& results, std::string_view comparison, std::string_view term,
                             std::string_view output);

}  // namespace matchbench
