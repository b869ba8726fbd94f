#include "stats/score_key.hpp"

#include <hwy/contrib/sort/vqsort.h>

namespace matchbench {
namespace {

const hwy::Sorter& sorter() {
  thread_local const hwy::Sorter instance;
  return instance;
}

}  // namespace

void sort_falling(std::span<KeyedPair> pairs) {
  static_assert(sizeof(KeyedPair) == sizeof(hwy::uint128_t) && std::endian::native == std::endian::little);
  sorter()(reinterpret_cast<hwy::uint128_t*>(pairs.data()), pairs.size(), hwy::SortDescending());
}

void sort_falling(std::span<ScoreKey> keys) { sorter()(keys.data(), keys.size(), hwy::SortDescending()); }

}  // namespace matchbench
