// The names in `comparisons` that only the data can vouch for.
#pragma once

#include "counting/group.hpp"

namespace matchbench {

/// Refuses a cohort that holds no pair, or a default metric that is not there, before anything is counted.
void check_compared_names(const Experiment& experiment, const Schedule& schedule);

}  // namespace matchbench
