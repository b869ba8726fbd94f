// Sums of bootstrap weights, for a block of replicates at once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace matchbench {

inline constexpr std::size_t block_replicates = 64;
/// Weights are cut to this, which one in 10^14 would pass.
inline constexpr std::uint8_t most_draws = 15;

/// How often each replicate of a block draws one unit.
struct alignas(64) UnitWeights : std::array<std::uint8_t, block_replicates> {};
struct alignas(64) WeightSums : std::array<std::uint64_t, block_replicates> {};

/// A list of pairs, each weighing the product of its units' weights. `second` and `third` may be null.
struct PairUnits {
  const std::uint32_t *first = nullptr, *second = nullptr, *third = nullptr;
};

inline constexpr std::uint32_t longest_segment = 1024;

/// A part of such a list, from the end of the one before.
struct Segment {
  std::uint32_t end;
  std::uint32_t thinning;  ///< How many pairs each of its own stands for.
};

/// sums[i] = the weight of all segments before i, for i up to and including their number.
void running_weights(PairUnits pairs, std::span<const Segment> segments, const UnitWeights* weights,
                     WeightSums* sums);

struct CountedUnit {
  std::uint32_t unit, count;
};

/// The sum of count x weight, or of count x weight x weight.
WeightSums total_weight(std::span<const CountedUnit> units, const UnitWeights* weights, bool squared);

}  // namespace matchbench
