// The seeded, stratified bootstrap of subjects.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "stats/weight_kernels.hpp"

namespace matchbench {

/// Units are what is resampled: subjects, raters, or pairs where there are no subjects. This one is not:
/// it weighs 1 in every replicate.
inline constexpr std::uint32_t fixed_unit = 0;

/// Units numbered from `first` on, of which each replicate draws as many, with replacement.
struct UnitRange {
  std::uint32_t first, count;
};

/// Each unit's weights in the replicates of one block. They depend on the seed and the strata alone.
Buffer<UnitWeights> draw_weights(std::span<const UnitRange> strata, std::uint64_t seed, std::uint32_t block);

/// What a replicate draws. See `resampled_variance`.
enum class Resampled { subjects, subject_pairs };

/// Likewise for the units among which pairs of subjects are dealt. All units before them weigh 1.
Buffer<UnitWeights> draw_pair_weights(UnitRange dealt, std::uint64_t seed, std::uint32_t block);

}  // namespace matchbench
