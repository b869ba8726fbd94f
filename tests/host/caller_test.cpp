#include "host/caller.hpp"

#include <catch2/catch.hpp>
#include <cmath>
#include <numeric>

#include "matchbench/random.hpp"
#include "store/hash.hpp"

namespace matchbench {
namespace {

/// A pair scores 100 x probe + reference. The worker also wears out after so many calls.
struct ScriptedRunner : MatcherRunner {
  std::map<std::uint32_t, Outcome> bad;
  std::uint64_t lifetime = 0, age = 0;
  double seconds_a_pair = 0;

  Reply extract(std::string_view /*content*/, std::uint64_t /*index*/, std::uint32_t /*role*/) override {
    return {};
  }
  void hold(std::span<const mb_bytes> /*templates*/) override {}
  bool fresh() const override { return age == 0; }

  Reply compare(const CompareCall& call) override {
    Outcome outcome = ++age > lifetime ? Outcome::fault : Outcome::done;
    std::vector<double> scores;
    for (std::size_t i = 0; i < call.size(); ++i) {
      const std::uint32_t score = score_of(call, i);
      if (outcome == Outcome::done && bad.contains(score)) outcome = bad.at(score);
      scores.push_back(score);
    }
    if (outcome == Outcome::fault) age = 0;
    return {outcome, std::string(bytes_of(scores)), seconds_a_pair * static_cast<double>(call.size())};
  }

  static std::uint32_t score_of(const CompareCall& call, std::size_t i) {
    const std::size_t width = call.references.size();
    return 100 * call.probes[call.paired ? i : i / width] + call.references[i % width];
  }
};

TEST_CASE("a caller loses exactly the pairs that fail alone, whatever the shape, pace and wear") {
  mb::Random random(GENERATE(range(0, 300)));
  PairBatch batch{.paired = random.below(2) == 0};
  batch.probes.resize(1 + random.below(20));
  batch.references.resize(batch.paired ? batch.probes.size() : 1 + random.below(20));
  for (auto* side : {&batch.probes, &batch.references}) std::iota(side->begin(), side->end(), 0U);
  const CompareCall all = batch.all();

  ScriptedRunner script;
  script.lifetime = 1 + random.below(30);
  script.seconds_a_pair = 0.02 / static_cast<double>(1 + random.below(200));
  for (auto count = random.below(6); count > 0; --count) {
    script.bad[ScriptedRunner::score_of(all, random.below(all.size()))] =
        random.below(2) == 0 ? Outcome::fault : Outcome::refused;
  }

  std::size_t settled = 0;
  const BatchScores result = Caller(std::make_unique<ScriptedRunner>(script), 10)
                                 .score(batch, [&](std::size_t first, std::size_t count, const Reply&) {
                                   REQUIRE(first == settled);
                                   settled += count;
                                 });
  REQUIRE(settled == all.size());
  REQUIRE(result.failures.size() == script.bad.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::uint32_t score = ScriptedRunner::score_of(all, i);
    if (script.bad.contains(score)) {
      REQUIRE((std::isnan(result.scores[i]) && result.failures.at(i).outcome == script.bad.at(score)));
    } else {
      REQUIRE(result.scores[i] == score);
    }
  }
}

}  // namespace
}  // namespace matchbench
