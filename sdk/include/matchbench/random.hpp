// Seeded streams that give the same numbers with every compiler, which the standard distributions
// do not. SPDX-License-Identifier: Apache-2.0
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>
#include <utility>

#include "matchbench/rate.hpp"

namespace mb {

/// The SplitMix64 finaliser: a bijection that scatters neighbouring values.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9U;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EBU;
  return x ^ (x >> 31U);
}

/// The seed of an independent stream that `part` names.
constexpr std::uint64_t subseed(std::uint64_t seed, std::uint64_t part) {
  return scramble(scramble(seed + 0x9E3779B97F4A7C15U) + part);
}
constexpr std::uint64_t subseed(std::uint64_t seed, std::string_view part) {
  std::uint64_t hash = 0xCBF29CE484222325U;  // FNV-1a
  for (const char byte : part) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3U;
  return subseed(seed, hash);
}

class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : state_(scramble(seed)) {}

  constexpr std::uint64_t bits() { return scramble(state_ += 0x9E3779B97F4A7C15U); }
  /// From 0 to `count` - 1.
  constexpr std::uint64_t below(std::uint64_t count) {
    return static_cast<std::uint64_t>((Wide{bits()} * count) >> 64U);
  }
  /// Strictly between 0 and 1.
  constexpr double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  template <class Range>
  void shuffle(Range& items) {
    for (auto left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace mb
