// One pass over the non-mated scores of several systems.
#pragma once

#include <span>

#include "base/machine.hpp"
#include "counting/tallies/tally.hpp"
#include "protocol/cohorts.hpp"
#include "protocol/tiles.hpp"

namespace matchbench {

/// Adds a shard's tiles to `tallies`.
void sweep(const Cohorts& cohorts, const Tiling& tiling, std::span<Tally> tallies, unsigned threads,
           Shard shard);

}  // namespace matchbench
