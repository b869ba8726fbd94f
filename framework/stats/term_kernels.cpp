#include "stats/term_kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stats/term_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace matchbench::HWY_NAMESPACE {

HWY_INLINE std::array<std::uint16_t, block_replicates> pair_weights(PairUnits pairs, std::size_t pair,
                                                                    const UnitWeights* weights) {
  std::array<std::uint16_t, block_replicates> product{};
  for (std::size_t lane = 0; lane < block_replicates; ++lane)
    product[lane] = weights[pairs.first[pair]][lane];
  for (const std::uint32_t* units : {pairs.second, pairs.third}) {
    if (units == nullptr) continue;
    for (std::size_t lane = 0; lane < block_replicates; ++lane) product[lane] *= weights[units[pair]][lane];
  }
  return product;
}

void sum_terms(PairUnits pairs, std::span<const double> terms, const UnitWeights* weights,
               TermSums* HWY_RESTRICT sums) {
  for (std::size_t pair = 0; pair < terms.size(); ++pair) {
    const auto weight = pair_weights(pairs, pair, weights);
    for (std::size_t lane = 0; lane < block_replicates; ++lane) (*sums)[lane] += terms[pair] * weight[lane];
  }
}

}  // namespace matchbench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace matchbench {

HWY_EXPORT(sum_terms);

TermSums weighted_terms(PairUnits pairs, std::span<const double> terms, const UnitWeights* weights) {
  TermSums sums{};
  HWY_DYNAMIC_DISPATCH(sum_terms)(pairs, terms, weights, &sums);
  return sums;
}

}  // namespace matchbench
#endif
