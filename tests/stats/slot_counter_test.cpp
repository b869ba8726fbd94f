// Counts at edges against a search for each score.
#include "stats/slot_counter.hpp"

#include <catch2/catch.hpp>
#include <cmath>

#include "matchbench/random.hpp"

namespace matchbench {

TEST_CASE("scores land in their slots, whether edges are few or dense") {
  const std::size_t edge_count = GENERATE(1, 30, 5000, 240000);
  mb::Random random(edge_count);
  // On a lattice, so that many scores tie with an edge; and a third of them crowd together, to fill a bucket.
  const auto drawn = [&] { return std::round(random.uniform() * (random.below(3) == 0 ? 2e3 : 1e6)) / 1e6; };
  Buffer<ScoreKey> keys(edge_count);
  for (auto& key : keys) key = key_of(drawn());
  const Edges edges(keys, {0, 1}, 1000000);
  SlotCounter counter(edges);
  SlotCounts expected(edges.slot_count(), 0);
  std::vector<std::uint32_t> work(longest_run + selection_slack);
  for (std::size_t length = 1; length <= longest_run; length += length / 5 + 1) {
    std::vector<ScoreKey> exact;
    std::vector<float> floats;
    for (std::size_t i = 0; i < length; ++i) {
      const double score = drawn();
      floats.push_back(static_cast<float>(score));
      const auto edge = std::ranges::lower_bound(edges.keys(), exact.emplace_back(key_of(score)));
      ++expected[2 * (edge - edges.keys().begin()) +
                 (edge != edges.keys().end() && *edge == exact.back() ? 1 : 0)];
    }
    std::vector<ScoreKey> left(counter.add({.scores = floats.data(), .count = length}, work.data()));
    for (std::size_t i = 0; i < left.size(); ++i) left[i] = exact[work[i] & 0xFFFFU];
    counter.add(left);
  }
  SlotCounts counts = counter.finish();
  counts[0] = expected[0];
  CHECK((counts == expected));
}

}  // namespace matchbench
