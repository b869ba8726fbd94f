#include "stats/weight_kernels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/weight_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace matchbench::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Shorts = hn::CappedTag<std::uint16_t, block_replicates / 2>;
constexpr std::size_t short_lanes = hn::MaxLanes(Shorts());

/// Adds the weights of pairs `first` to `end`, whose sum must fit 16 bits, in the replicates from `lane` on.
template <int factors>
HWY_INLINE void add_pairs(PairUnits pairs, std::uint32_t first, std::uint32_t end, const UnitWeights* weights,
                          std::size_t lane, std::uint32_t* HWY_RESTRICT total) {
  const Shorts d;
  const auto weight = [&](std::uint32_t pair, std::size_t at) HWY_ATTR {
    const auto of = [&](const std::uint32_t* units) HWY_ATTR {
      return hn::PromoteTo(d, hn::Load(hn::Rebind<std::uint8_t, Shorts>(), weights[units[pair]].data() + at));
    };
    auto product = of(pairs.first);
    if constexpr (factors > 1) product = hn::Mul(product, of(pairs.second));
    if constexpr (factors > 2) product = hn::Mul(product, of(pairs.third));
    return product;
  };
  auto low = hn::Zero(d);
  auto high = hn::Zero(d);
  for (std::uint32_t pair = first; pair < end; ++pair) {
    low = hn::Add(low, weight(pair, lane));
    high = hn::Add(high, weight(pair, lane + short_lanes));
  }
  std::array<std::uint16_t, 2 * short_lanes> sum{};
  hn::StoreU(low, d, sum.data());
  hn::StoreU(high, d, sum.data() + short_lanes);
  for (std::size_t i = 0; i < sum.size(); ++i) total[lane + i] += sum[i];
}

template <int factors>
HWY_INLINE void run_segments(PairUnits pairs, std::span<const Segment> segments, const UnitWeights* weights,
                             WeightSums* HWY_RESTRICT sums) {
  constexpr std::uint32_t at_once = 0xFFFF / (most_draws * most_draws * (factors > 2 ? most_draws : 1));
  sums[0] = {};
  std::uint32_t first = 0;
  for (const Segment segment : segments) {
    std::array<std::uint32_t, block_replicates> sum{};
    while (first < segment.end) {
      const std::uint32_t end = std::min(first + at_once, segment.end);
      for (std::size_t lane = 0; lane < block_replicates; lane += 2 * short_lanes) {
        add_pairs<factors>(pairs, first, end, weights, lane, sum.data());
      }
      first = end;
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
