// From a system's replicates to its figures' intervals and caveats.
#pragma once

#include <vector>

#include "estimation/figures.hpp"

namespace matchbench {

inline constexpr const char* optimistic_interval =
    "no subject ids: the interval is optimistic if people repeat";

/// How many subjects with equal shares of a cohort's pairs would tell as much as its own.
struct EffectiveSubjects {
  double mated = 0, non_mated = 0;
};

/// Completes every figure. The result is by cohort, and all 0 without intervals.
std::vector<EffectiveSubjects> set_intervals(const Cohorts& cohorts, Figures& figures,
                                             const IntervalSpec& intervals);

}  // namespace matchbench
