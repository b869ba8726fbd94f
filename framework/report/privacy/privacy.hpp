// The page is made to be passed on, so it is drawn from a copy of the results that gives nobody away.
#pragma once

#include "base/results/results.hpp"

namespace matchbench {

/// A cohort of fewer people is listed, with any verdict, but has no figures.
inline constexpr double fewest_people_shown = 5;

/// `results` without any id of a sample, subject or rater, and without figures of very small cohorts. Those
/// cohorts are the `cohort` column of a dataset `withheld`, unless their labels are themselves ids.
Results without_identities(Results results);

}  // namespace matchbench
