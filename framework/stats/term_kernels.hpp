// Sums of terms under bootstrap weights, for a block of replicates at once.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "stats/weight_kernels.hpp"

namespace matchbench {

struct alignas(64) TermSums : std::array<double, block_replicates> {};

/// The sum over the first pairs of each one's weight times its term.
TermSums weighted_terms(PairUnits pairs, std::span<const double> terms, const UnitWeights* weights);

}  // namespace matchbench
