#include "stats/score_key.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <array>

#include "base/parallel.hpp"

namespace matchbench {
namespace {

const hwy::Sorter& sorter() {
  thread_local const hwy::Sorter instance;
  return instance;
}

/// Parts the pairs at about their median key, and sorts the two sides at once.
void sort_on_threads(std::span<KeyedPair> pairs, std::size_t threads) {
  constexpr std::size_t worth_parting = 1U << 16U;
  if (threads < 2 || pairs.size() < worth_parting) return sort_falling(pairs);
  std::array<ScoreKey, 1024> sample{};
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = pairs[i * pairs.size() / sample.size()].key;
  sort_falling(sample);
  const ScoreKey median = sample[sample.size() / 2];
  std::size_t above = 0;
  for (KeyedPair& pair : pairs) {
    const bool rises = pair.key > median;
    std::swap(pair, pairs[above]);
    above += rises ? 1 : 0;
  }
  for_each_index(2, [&](std::size_t side) {
    sort_on_threads(side == 0 ? pairs.first(above) : pairs.subspan(above), (threads + 1) / 2);
  });
}

}  // namespace

void sort_falling_in_parallel(std::span<KeyedPair> pairs) { sort_on_threads(pairs, thread_count()); }

void sort_falling(std::span<KeyedPair> pairs) {
  static_assert(sizeof(KeyedPair) == sizeof(hwy::uint128_t) && std::endian::native == std::endian::little);
  sorter()(reinterpret_cast<hwy::uint128_t*>(pairs.data()), pairs.size(), hwy::SortDescending());
}

void sort_falling(std::span<ScoreKey> keys) { sorter()(keys.data(), keys.size(), hwy::SortDescending()); }

}  // namespace matchbench
