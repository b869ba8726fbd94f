#include "stats/bootstrap.hpp"

#include <algorithm>

#include "matchbench/random.hpp"

namespace matchbench {

Buffer<UnitWeights> draw_weights(std::span<const UnitRange> strata, std::uint64_t seed, std::uint32_t block) {
  const std::size_t units = strata.empty() ? 1 : strata.back().first + strata.back().count;
  Buffer<UnitWeights> weights(units);
  weights[fixed_unit].fill(1);
  std::vector<std::uint8_t> drawn;
  for (const UnitRange stratum : strata) {
    mb::Random random(mb::subseed(mb::subseed(seed, block), stratum.first));
    // One replicate's tallies lie together while it is drawn, which keeps them in cache.
    const std::size_t stride = stratum.count | 1U;
    drawn.assign(stride * block_replicates, 0);
    for (std::size_t lane = 0; lane < block_replicates; ++lane) {
      std::uint8_t* tallies = &drawn[lane * stride];
      for (std::uint32_t i = 0; i < stratum.count; ++i) ++tallies[random.below(stratum.count)];
    }
    for (std::uint32_t i = 0; i < stratum.count; ++i) {
      std::uint8_t* unit = weights[stratum.first + i].data();
      const std::uint8_t* tallies = &drawn[i];
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < block_replicates; ++lane)
        unit[lane] = std::min(tallies[lane * stride], most_draws);
    }
  }
  return weights;
}

Buffer<UnitWeights> draw_pair_weights(UnitRange dealt, std::uint64_t seed, std::uint32_t block) {
  Buffer<UnitWeights> weights = draw_weights({&dealt, 1}, seed, block);
  std::fill_n(weights.begin() + 1, dealt.first - 1, weights[fixed_unit]);
  return weights;
}

}  // namespace matchbench
