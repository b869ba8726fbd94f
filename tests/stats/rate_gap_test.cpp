#include "stats/inference/rate_gap.hpp"

#include <catch2/catch.hpp>
#include <cmath>
#include <utility>

#include "matchbench/random.hpp"

namespace matchbench {

TEST_CASE("the mid-p of whole counts is that of the hypergeometric distribution") {
  // From scipy: twice the chance of more events, plus that of as many.
  const auto [higher, lower, p] = GENERATE(table<EventCount, EventCount, double>({
      {{7, 12}, {1, 10}, 0.02786377708978328},
      {{5, 100}, {0, 100}, 0.029691605234293292},
      {{3, 15}, {1, 85}, 0.010559200249921897},
      {{30, 100}, {0, 15}, 0.007503462828957916},
      {{600, 2000}, {300, 2000}, 2.722815022696885e-30},
      {{2, 10}, {2, 10}, 1},
  }));
  CHECK(fisher_mid_p(higher, lower) == Approx(p).epsilon(1e-9));
}

TEST_CASE("large counts give the normal intervals") {
  const RateGap gap({30'000, 100'000}, {20'000, 100'000});
  const double margin = 1.959964 * std::sqrt((0.3 * 0.7 + 0.2 * 0.8) / 100'000);
  const double log_margin = 1.959964 * std::sqrt(0.7 / 30'000 + 0.8 / 20'000);
  CHECK(gap.p() == 0);
  CHECK(gap.difference(0.95).low == Approx(0.1 - margin).margin(margin / 100));
  CHECK(gap.difference(0.95).high == Approx(0.1 + margin).margin(margin / 100));
  CHECK(std::log(gap.ratio(0.95).low / 1.5) == Approx(-log_margin).epsilon(0.01));
  CHECK(std::log(gap.ratio(0.95).high / 1.5) == Approx(log_margin).epsilon(0.01));
}

TEST_CASE("a gap's intervals are possible, hold the gap, and agree with its p") {
  mb::Random random(5);
  const auto drawn = [&] {
    const double trials = std::exp(12 * random.uniform() - 1);
    const auto kind = random.below(8);
    return EventCount{kind < 2 ? static_cast<double>(kind) * trials : trials * std::pow(random.uniform(), 6),
                      trials};
  };
  for (int round = 0; round < 3000; ++round) {
    EventCount higher = drawn();
    EventCount lower = drawn();
    if (higher.rate() < lower.rate()) std::swap(higher, lower);
    const double level = round % 2 == 0 ? 0.95 : 0.9995;
    const RateGap gap(higher, lower);
    const Interval difference = gap.difference(level);
    const Interval ratio = gap.ratio(level);
    CAPTURE(higher.events, higher.trials, lower.events, lower.trials, gap.p());
    REQUIRE((difference.low > 0) == (gap.p() < 1 - level));
    REQUIRE((ratio.low > 1) == (gap.p() < 1 - level));
    REQUIRE((difference.low >= -1 && difference.high <= 1 && ratio.low >= 0));
    REQUIRE(difference.low <= higher.rate() - lower.rate() + 1e-12);
    REQUIRE(difference.high >= higher.rate() - lower.rate() - 1e-12);
    // A small fraction of an event bounds a ratio only beyond the range of a double.
    if (lower.events == 0 || lower.events >= 1) REQUIRE(std::isinf(ratio.high) == (lower.events == 0));
  }
}

}  // namespace matchbench
