// A system's figures as rows of metrics.csv, as plain data.
#pragma once

#include <vector>

#include "estimation/figures.hpp"

namespace matchbench {

/// The rows in the order of cohorts, each cohort's counts first. The figures move into `evaluation`.
std::vector<MetricRow> make_rows(const Cohorts& cohorts, Figures& figures, Evaluation& evaluation);

/// Pairs across cohorts match falsely less often than pairs within one, so every cohort's FMR can be above
/// that of `all`. These datasets hold the FMR of the pairs within cohorts, for each grouping that leaves some
/// out.
std::vector<Dataset> fmrs_within_cohorts(const Cohorts& cohorts, Figures& figures, double level);

}  // namespace matchbench
