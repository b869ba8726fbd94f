// A reading in words for the log, and as keys for the resolved experiment.
#pragma once

#include <string>

#include "formats/detection/reading.hpp"

namespace matchbench {

/// "probe from `a`, ..., scores from `s`; not used: `note`". It accounts for every column.
std::string describe_columns(const Reading& table, const ColumnList& scores);

/// Adds to `request` the keys that would make detection arrive at `reading` with nothing left to guess.
void state_reading(const Reading& reading, ScoresRequest& request);

}  // namespace matchbench
