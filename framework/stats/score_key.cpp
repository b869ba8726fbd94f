#include "stats/score_key.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <array>
#include <functional>
#include <tuple>

#include "base/parallel.hpp"

namespace matchbench {
namespace {

const hwy::Sorter& sorter() {
  thread_local const hwy::Sorter instance;
  return instance;
}

void sort_whole_pairs(std::span<KeyedPair> pairs) {
  static_assert(sizeof(KeyedPair) == sizeof(hwy::uint128_t) && std::endian::native == std::endian::little);
  sorter()(reinterpret_cast<hwy::uint128_t*>(pairs.data()), pairs.size(), hwy::SortDescending());
}

/// Words sort four times as fast as pairs, so each pair's place stands in for the last bits of its key. That
/// pays while a copy of the pairs fits the cache.
void sort_by_leading_bits(std::span<KeyedPair> pairs) {
  const ScoreKey place_bits = std::bit_ceil(pairs.size()) - 1;
  const Buffer<KeyedPair> unsorted(pairs.begin(), pairs.end());
  Buffer<ScoreKey> words(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) words[i] = (pairs[i].key & ~place_bits) | i;
  sort_falling(words);
  for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = unsorted[words[i] & place_bits];
  for (std::size_t first = 0; first < pairs.size();) {
    std::size_t end = first + 1;
    while (end < pairs.size() && (words[end] ^ words[first]) <= place_bits) ++end;
    constexpr std::size_t few = 16;
    const auto alike = pairs.subspan(first, end - first);
    if (alike.size() > few) {
      sort_whole_pairs(alike);
    } else if (alike.size() > 1) {
      std::ranges::sort(alike, std::greater(), [](const KeyedPair& pair) {
        return std::tuple(pair.key, pair.cell.column, pair.cell.row);
      });
    }
    first = end;
  }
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
  const bool cached = pairs.size() >= 1U << 10U && pairs.size() <= 1U << 17U;
  cached ? sort_by_leading_bits(pairs) : sort_whole_pairs(pairs);
}

void sort_falling(std::span<ScoreKey> keys) { sorter()(keys.data(), keys.size(), hwy::SortDescending()); }

}  // namespace matchbench
