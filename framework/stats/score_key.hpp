// Scores as integers in the same order, so that failures, infinities and ties need no special cases.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "base/results/cell.hpp"

namespace matchbench {

/// Rises with similarity. A failure ranks below every score.
using ScoreKey = std::uint64_t;

inline constexpr ScoreKey below_all = 0;
inline constexpr ScoreKey failed_key = 1;
inline constexpr ScoreKey above_all = ~ScoreKey{0};

inline ScoreKey key_of(double similarity) {
  if (std::isnan(similarity)) return failed_key;
  const auto bits = std::bit_cast<std::int64_t>(similarity + 0.0);  // -0 ties with 0
  return static_cast<ScoreKey>(bits ^ ((bits >> 63) | std::numeric_limits<std::int64_t>::min()));
}

/// The score nearest to any key: the keys beyond the infinities give the infinities.
inline double nearest_score(ScoreKey key) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  key = std::clamp(key, key_of(-infinity), key_of(infinity));
  return std::bit_cast<double>((key >> 63U) != 0 ? key ^ (ScoreKey{1} << 63U) : ~key);
}

inline double score_of(ScoreKey key) {
  return key <= failed_key ? std::numeric_limits<double>::quiet_NaN() : nearest_score(key);
}

/// Laid out as a 128-bit integer, whose order is the total order of pairs.
struct alignas(16) KeyedPair {
  Cell cell;
  ScoreKey key;
};

/// Most alike first.
void sort_falling(std::span<KeyedPair> pairs);
void sort_falling(std::span<ScoreKey> keys);
void sort_falling_in_parallel(std::span<KeyedPair> pairs);

/// For how many indices below `size` `holds(index)`, if those come first. It has no branch to mispredict.
template <class Test>
std::size_t count_leading(std::size_t size, const Test& holds) {
  std::size_t first = 0;
  for (std::size_t left = size; left > 1; left -= left / 2)
    first += (0 - static_cast<std::size_t>(holds(first + left / 2 - 1))) & left / 2;
  return first + (size > 0 && holds(first) ? 1 : 0);
}

/// How many of the falling `pairs` are at `key` or above.
inline std::size_t count_from(std::span<const KeyedPair> pairs, ScoreKey key) {
  return std::ranges::partition_point(pairs, [key](const KeyedPair& pair) { return pair.key >= key; }) -
         pairs.begin();
}

}  // namespace matchbench
