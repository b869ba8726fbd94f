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

}  // namespace matchbench
