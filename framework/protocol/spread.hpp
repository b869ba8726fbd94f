// Subsets of the pairs that cover rows and columns evenly.
#pragma once

#include <vector>

#include "protocol/roster.hpp"

namespace matchbench {

enum class Truth { any, mated, non_mated };

/// `count` cells, sorted, out of the `total` that have `role` and `truth`; all of them if there are no more.
std::vector<Cell> spread_cells(const Roster& roster, Role role, Truth truth, std::uint64_t total,
                               std::uint64_t count);

}  // namespace matchbench
