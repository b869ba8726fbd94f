#include "stats/score_key.hpp"

#include <catch2/catch.hpp>
#include <tuple>
#include <vector>

#include "matchbench/random.hpp"

namespace matchbench {

TEST_CASE("threads sort pairs into their total order") {
  const std::uint64_t distinct = GENERATE(1, 3, 1000000);
  mb::Random random(distinct);
  std::vector<KeyedPair> pairs;
  for (std::uint32_t column = 0; column < 70000; ++column)
    pairs.push_back({{0, column}, random.below(distinct)});
  auto expected = pairs;
  const auto order = [](const KeyedPair& pair) { return std::tuple(pair.key, pair.cell.column); };
  std::ranges::sort(expected, std::greater(), order);
  sort_falling_in_parallel(pairs);
  CHECK(std::ranges::equal(pairs, expected, {}, order, order));
}

TEST_CASE("pairs whose scores differ only in their last bits are sorted too") {
  const std::uint32_t count = GENERATE(1024, 5000);
  mb::Random random(count);
  std::vector<KeyedPair> pairs;
  for (std::uint32_t i = 0; i < count; ++i) {
    const ScoreKey key = key_of(std::round(random.normal() * 300)) + random.below(i % 2 == 0 ? 3 : 20000);
    pairs.push_back({{static_cast<std::uint32_t>(random.below(50)), i * 7919 % 1000}, key});
  }
  auto expected = pairs;
  const auto order = [](const KeyedPair& pair) {
    return std::tuple(pair.key, pair.cell.column, pair.cell.row);
  };
  std::ranges::sort(expected, std::greater(), order);
  sort_falling(pairs);
  CHECK(std::ranges::equal(pairs, expected, {}, order, order));
}

}  // namespace matchbench
