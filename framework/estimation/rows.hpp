// A system's figures as rows of metrics.csv, with their intervals and caveats.
#pragma once

#include <vector>

#include "estimation/figures.hpp"

namespace matchbench {

/// The rows in the order of cohorts, each cohort's counts first. The figures move into `evaluation`.
std::vector<MetricRow> make_rows(const Cohorts& cohorts, Figures& figures, double level,
                                 Evaluation& evaluation);

}  // namespace matchbench
