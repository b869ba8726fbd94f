// Differences, interactions and the permutation test, and Holm's correction across all comparisons.
#pragma once

#include <string>
#include <vector>

#include "experiment/experiment.hpp"
#include "model/evaluation.hpp"

namespace matchbench {

/// The groupings that the experiment's comparisons read for `system`, beyond its `cohorts`.
std::vector<std::vector<AttributeName>> compared_groupings(const Experiment& experiment,
                                                           const std::string& system);

/// Adds the comparisons, the gaps between cohorts and the best system for each cohort.
void run_comparisons(const Experiment& experiment, const Evaluation& evaluation, Results& results);

}  // namespace matchbench
