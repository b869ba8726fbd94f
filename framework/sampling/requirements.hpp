// Verdicts on collected samples.
#pragma once

#include "experiment/requirement_spec.hpp"
#include "sampling/estimates.hpp"

namespace matchbench::sampling {

/// Adds a row for each group. `is_rate` says whether every outcome is 0 or 1.
void judge_estimates(const RequirementSpec& spec, const GroupEstimates& estimates, bool is_rate,
                     Results& results);

}  // namespace matchbench::sampling
