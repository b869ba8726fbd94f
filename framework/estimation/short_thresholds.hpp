// Thresholds that are fit to be read out and typed in.
#pragma once

#include <vector>

#include "base/results/results.hpp"
#include "estimation/figures.hpp"

namespace matchbench {

/// For each threshold that a metric reports, and each in the `thresholds` among `datasets`, adds the number
/// of fewest digits that is known to give the same counts.
void add_short_thresholds(const Cohorts& cohorts, Figures& figures, std::vector<Dataset>& datasets);

}  // namespace matchbench
