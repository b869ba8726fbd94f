// Thresholds past the tail: what a pass must collect to find them, and what the ROCs learn from that.
#pragma once

#include <span>
#include <vector>

#include "counting/tallies/tally.hpp"
#include "protocol/cohorts.hpp"
#include "stats/exact_roc.hpp"

namespace matchbench {

/// Completes what each cohort asks of a pass, and gives `tally` the windows. Wherever the threshold of `all`
/// or `development` turns out to be, every cohort is about to be asked for its count there.
void open_windows(const Cohorts& cohorts, std::vector<Recount>& recounts, Tally& tally);

/// Teaches each ROC its counts at the edges of a finished pass, and at the thresholds in its windows.
void learn_counts(const Cohorts& cohorts, Tally& tally, std::span<ExactRoc> rocs);

}  // namespace matchbench
