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

  std::size_t largest_batch = 1000;

  /// A sample's template is its index.
  Reply extract(const SampleCall& sample) override {
    const auto found = bad.find(sample.index);
    return {found == bad.end() ? Outcome::done : found->second, std::to_string(sample.index), 1e-3};
  }
  std::vector<Reply> extract_many(std::span<const SampleCall> samples) override {
    std::vector<Reply> replies;
    for (const SampleCall& sample : samples) {
      if (replies.emplace_back(extract(sample)).outcome == Outcome::fault || samples.size() > largest_batch)
        return {};
    }
    return replies;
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
  const BatchScores result = Caller(std::make_unique<ScriptedRunner>(script), {})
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

TEST_CASE("batches lose exactly the samples that fail alone, and shrink to what the matcher can take") {
  const std::uint64_t asked = GENERATE(0, 1, 32);
  ScriptedRunner script;
  script.bad = {{40, Outcome::fault}, {41, Outcome::refused}, {300, Outcome::fault}};
  script.largest_batch = GENERATE(5, 1000);
  Caller caller(std::make_unique<ScriptedRunner>(script), {}, asked);
  for (std::uint32_t next = 0; next < 500;) {
    std::vector<SampleCall> samples(caller.batch_size());
    for (SampleCall& sample : samples) sample.index = next++;
    const auto replies = caller.extract_many(samples);
    REQUIRE(replies.size() == samples.size());
    for (std::size_t i = 0; i < samples.size(); ++i) {
      REQUIRE(replies[i].content == std::to_string(samples[i].index));
      REQUIRE(replies[i].outcome == script.extract(samples[i]).outcome);
    }
  }
  REQUIRE(caller.batch_size() <= script.largest_batch);
  if (script.largest_batch > 5)
    REQUIRE(caller.batch_size() == Approx(asked == 0 ? 50 : asked).margin(asked == 0));
}

TEST_CASE("calls grow for a matcher whose time goes into starting each one") {
  Pace pace(1, 16384, 10);
  for (int call = 0; call < 20; ++call)
    pace.note_call(pace.size(), 0.2 + 1e-3 * static_cast<double>(pace.size()));
  REQUIRE(pace.size() == Approx(800).margin(10));
}

}  // namespace
}  // namespace matchbench
