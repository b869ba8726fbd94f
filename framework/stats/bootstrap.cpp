#include "stats/bootstrap.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "matchbench/random.hpp"

namespace matchbench {

namespace {

/// Counts how often each of `times.size()` draws with replacement falls on each unit.
void draw_units(mb::Random& random, std::span<std::uint8_t> times) {
  std::ranges::fill(times, 0);
  for (std::size_t i = 0; i < times.size(); ++i) ++times[random.below(times.size())];
  for (std::uint8_t& count : times) count = std::min(count, most_draws);
}

void draw_each_replicate(mb::Random random, std::span<UnitWeights> weights) {
  std::vector<std::uint8_t> times(weights.size());
  for (std::size_t lane = 0; lane < block_replicates; ++lane) {
    draw_units(random, times);
    for (std::size_t unit = 0; unit < times.size(); ++unit) weights[unit][lane] = times[unit];
  }
}

/// Any order of one draw's counts is as good a draw. So the units are seated at random around a ring of the
/// counts, which turns by one seat for each replicate. Two such replicates correlate by about one over the
/// root of the number of units.
void turn_one_draw(mb::Random random, std::span<UnitWeights> weights) {
  std::vector<std::uint8_t> ring(weights.size() + block_replicates);
  draw_units(random, std::span(ring).first(weights.size()));
  std::copy_n(ring.begin(), block_replicates, ring.end() - block_replicates);
  std::vector<std::uint32_t> seats(weights.size());
  std::iota(seats.begin(), seats.end(), 0);
  random.shuffle(seats);
  for (std::size_t unit = 0; unit < seats.size(); ++unit)
    std::memcpy(weights[unit].data(), &ring[seats[unit]], block_replicates);
}

}  // namespace

Buffer<UnitWeights> draw_weights(std::span<const UnitRange> strata, std::uint64_t seed, std::uint32_t block) {
  constexpr std::uint32_t enough_to_turn = 1024;
  Buffer<UnitWeights> weights(strata.empty() ? 1 : strata.back().first + strata.back().count);
  weights[fixed_unit].fill(1);
  for (const auto [first, count] : strata) {
    const auto draw = count < enough_to_turn ? draw_each_replicate : turn_one_draw;
    draw(mb::Random(mb::subseed(mb::subseed(seed, block), first)), std::span(weights).subspan(first, count));
  }
  return weights;
}

Buffer<UnitWeights> draw_pair_weights(UnitRange dealt, std::uint64_t seed, std::uint32_t block) {
  Buffer<UnitWeights> weights = draw_weights({&dealt, 1}, seed, block);
  std::fill_n(weights.begin() + 1, dealt.first - 1, weights[fixed_unit]);
  return weights;
}

}  // namespace matchbench
