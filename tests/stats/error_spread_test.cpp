#include "stats/inference/error_spread.hpp"

#include <catch2/catch.hpp>

#include "matchbench/random.hpp"

namespace matchbench {

TEST_CASE("a subject who fails all trials or none is worth one trial") {
  std::array<MissSpread, 2> cohorts;
  cohorts[0].add(10, 10, 4);
  cohorts[0].add(0, 10, 36);
  cohorts[1].add(0, 10, 15);
  CHECK(cohorts[0].correlation() == 1);
  CHECK(cohorts[0].variance() == Approx(0.1 * 0.9 / 39));
  // The cohort without a failure learns that from the other.
  const auto trials = effective_trials(cohorts);
  CHECK(trials[0] == Approx(40));
  CHECK(trials[1] == Approx(15));
}

TEST_CASE("the correlation of a subject's trials is found from uneven numbers of them") {
  // Half of the subjects miss at 10% and half at 50%: 0.04 of a variance of 0.21 lies between subjects.
  mb::Random random(3);
  MissSpread spread;
  for (int subject = 0; subject < 20'000; ++subject) {
    const auto trials = 1 + random.below(12);
    double misses = 0;
    for (std::uint64_t trial = 0; trial < trials; ++trial)
      misses += random.uniform() < 0.1 + 0.4 * (subject % 2) ? 1 : 0;
    spread.add(misses, static_cast<double>(trials));
  }
  CHECK(spread.correlation() == Approx(0.04 / 0.21).margin(0.01));
}

TEST_CASE("a heavy subject's difference from the rest counts alike for misses and for hits") {
  MissSpread misses;
  MissSpread hits;
  for (const auto& [missed, trials, count] : {std::array{8000.0, 10'000.0, 1.0}, {90, 100, 20}}) {
    misses.add(missed, trials, count);
    hits.add(trials - missed, trials, count);
  }
  CHECK(misses.correlation() == Approx(hits.correlation()));
  // Two subjects whose rates are 0.1 apart show a variance of 0.005, beside about 0.15 within them.
  CHECK(misses.correlation() == Approx(0.005 / 0.155).epsilon(0.3));
}

TEST_CASE("independent trials are worth their number") {
  std::array<MissSpread, 1> misses;
  misses[0].add(1, 1, 7);
  misses[0].add(0, 1, 93);
  CHECK(effective_trials(misses)[0] == Approx(100));
  const double binomial = 0.07 * 0.93 / 100;
  CHECK(effective_trials(std::array{FalseMatchSpread{7, 100, 200, 2 * binomial, binomial}})[0] ==
        Approx(100));
}

TEST_CASE("a cohort without false matches shares the others' clustering") {
  // Ten pairs of subjects with four false matches each.
  const double by_pair = 10 * 16 / 1e10;
  const auto trials = effective_trials(
      std::array{FalseMatchSpread{40, 1e5, 100, 2 * by_pair, by_pair}, FalseMatchSpread{0, 2e4, 45}});
  CHECK(trials[1] == Approx(2e4 / 4));
}

TEST_CASE("one more error never lowers an upper bound") {
  const Support support{.most = 900, .fallback = 100, .subjects = 100};
  double before = 0;
  for (int errors = 0; errors < 60; ++errors) {
    const double rate = errors / 900.0;
    const double high = proportion_interval(rate, rate * (1 - rate) / 900, support, 0.95).high;
    REQUIRE(high >= before);
    before = high;
  }
}

}  // namespace matchbench
