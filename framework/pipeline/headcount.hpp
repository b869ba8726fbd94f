// How many people each cohort is about, so that the page can leave out those of very few.
#pragma once

#include "base/results/results.hpp"
#include "protocol/cohorts.hpp"

namespace matchbench {

/// Adds the cohorts of `division` to `grouping`, each with its people: at most how many subjects its figures
/// tell of or, if that is fewer, raters. A cohort that is there already keeps the lower count.
void add_cohorts(const Cohorts& cohorts, const Division& division, GroupingInfo& grouping);

}  // namespace matchbench
