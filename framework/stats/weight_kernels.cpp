#include "stats/weight_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/weight_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The loops over replicates are plain: the compiler vectorises them for each of Highway's targets.
HWY_BEFORE_NAMESPACE();
namespace matchbench::HWY_NAMESPACE {

template <int factors>
HWY_INLINE void run_segments(PairUnits pairs, std::span<const Segment> segments,
                             const UnitWeights* HWY_RESTRICT weights, WeightSums* HWY_RESTRICT sums) {
  sums[0] = {};
  std::uint32_t pair = 0;
  for (const Segment segment : segments) {
    std::array<std::uint32_t, block_replicates> sum{};
    for (; pair < segment.end; ++pair) {
      const std::uint8_t* first = weights[pairs.first[pair]].data();
      const std::uint8_t* second = factors > 1 ? weights[pairs.second[pair]].data() : nullptr;
      const std::uint8_t* third = factors > 2 ? weights[pairs.third[pair]].data() : nullptr;
      for (std::size_t lane = 0; lane < block_replicates; ++lane) {
        std::uint16_t weight = first[lane];
        if constexpr (factors > 1) weight = static_cast<std::uint16_t>(weight * second[lane]);
        if constexpr (factors > 2) weight = static_cast<std::uint16_t>(weight * third[lane]);
        sum[lane] += weight;
      }
    }
    for (std::size_t lane = 0; lane < block_replicates; ++lane) {
      sums[1][lane] = sums[0][lane] + std::uint64_t{sum[lane]} * segment.thinning;
    }
    ++sums;
  }
}

void running(PairUnits pairs, std::span<const Segment> segments, const UnitWeights* weights,
             WeightSums* sums) {
  if (pairs.third != nullptr) return run_segments<3>(pairs, segments, weights, sums);
  if (pairs.second != nullptr) return run_segments<2>(pairs, segments, weights, sums);
  return run_segments<1>(pairs, segments, weights, sums);
}

void total(std::span<const CountedUnit> units, const UnitWeights* HWY_RESTRICT weights, bool squared,
           WeightSums* HWY_RESTRICT sum) {
  for (const CountedUnit counted : units) {
    const std::uint8_t* drawn = weights[counted.unit].data();
    for (std::size_t lane = 0; lane < block_replicates; ++lane) {
      const auto weight = static_cast<std::uint16_t>(drawn[lane] * (squared ? drawn[lane] : 1));
      (*sum)[lane] += std::uint64_t{counted.count} * weight;
    }
  }
}

}  // namespace matchbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace matchbench {

HWY_EXPORT(running);
HWY_EXPORT(total);

void running_weights(PairUnits pairs, std::span<const Segment> segments, const UnitWeights* weights,
                     WeightSums* sums) {
  HWY_DYNAMIC_DISPATCH(running)(pairs, segments, weights, sums);
}

WeightSums total_weight(std::span<const CountedUnit> units, const UnitWeights* weights, bool squared) {
  WeightSums sum{};
  HWY_DYNAMIC_DISPATCH(total)(units, weights, squared, &sum);
  return sum;
}

}  // namespace matchbench
#endif
