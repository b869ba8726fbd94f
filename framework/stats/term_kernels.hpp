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

/// Adds the weight of pair i to sums[bins[i]].
void add_binned_weights(PairUnits pairs, std::span<const std::uint32_t> bins, const UnitWeights* weights,
                        WeightSums* sums);

}  // namespace matchbench
