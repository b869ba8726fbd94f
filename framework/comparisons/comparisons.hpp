// Differences, interactions and the permutation test, and Holm's correction across all comparisons.
#pragma once

#include <string>
#include <vector>

#include "experiment/experiment.hpp"
#include "model/evaluation.hpp"

namespace matchbench {

/// The groupings that the experiment's comparisons and requirements read for `system`, beyond its `cohorts`.
std::vector<std::vector<AttributeName>> compared_groupings(const Experiment& experiment,
                                                           const std::string& system);

/// Adds the comparisons, the gaps between cohorts, the best system for each cohort, their findings, and the
/// requirements' rows.
void run_comparisons(const Experiment& experiment, const Evaluation& evaluation, Results& results);

}  // namespace matchbench
