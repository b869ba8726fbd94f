// The comparisons that gave a score.
#pragma once

#include "pipeline/over/merging.hpp"
#include "protocol/roster.hpp"

namespace matchbench {

/// Reads every score once. A grid stays a grid if all of its failures are those of whole samples.
Merging completed_comparisons(const Roster& roster, const ScoreSource& source);

}  // namespace matchbench
