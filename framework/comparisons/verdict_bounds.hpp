// The one-sided bounds behind a verdict, had the same figure come from `growth` times the subjects.
#pragma once

#include "base/results/results.hpp"
#include "comparisons/contrast.hpp"

namespace matchbench {

/// The level of the two-sided interval whose ends are one-sided bounds at the row's confidence.
inline double two_sided_level(const RequirementRow& row) { return 2 * row.confidence - 1; }

/// The rule of three: with fewer pairs of subjects, no threshold can be shown to meet the target FMR, even if
/// none of them matches. Look-alikes that the test lacks may then put the true threshold anywhere.
double pairs_to_show(const TargetFmr& target, const RequirementRow& row);
bool shows_target(const Figure& figure, const RequirementRow& row, double growth);

/// The bound that must meet the limit is that of a test with one more difficult subject.
Interval figure_bounds(const Figure& figure, const OutputInfo& output, const RequirementRow& row,
                       double growth);

/// A difference of rates may rest on a handful of subjects whom one side always fails and the other never.
/// The terms in `event` make its bounds those of a Poisson count where that is so, and vanish where they are
/// many.
Interval contrast_bounds(const Contrast& contrast, const RequirementRow& row, double growth);

}  // namespace matchbench
