// The names in `comparisons` that only the data can vouch for.
#pragma once

#include "counting/group.hpp"

namespace matchbench {

/// Refuses a cohort that holds no pair, or a default metric that is not there, before anything is counted.
void check_compared_names(const Experiment& experiment, const Schedule& schedule);

/// A limit of 3 on a rate, meant as 3%, would pass whatever the system did. `range` says the two ends in
/// words.
void require_limit_within(const RequirementSpec& spec, double least, double most, const std::string& range);

}  // namespace matchbench
