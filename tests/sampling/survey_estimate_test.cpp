#include "sampling/survey_estimate.hpp"

#include <catch2/catch.hpp>
#include <cmath>

namespace matchbench::sampling {
namespace {

/// The textbook estimate for `people` out of `population`, with `trials` rows each, of whom the first
/// `errors` fail once.
SurveyEstimate sample_of(std::uint32_t people, std::uint32_t trials, std::uint32_t errors,
                         double population) {
  Units units{.clusters = {{}}};
  for (std::uint32_t row = 0; row < people * trials; ++row) {
    units.clusters[0].push_back(row % people);
    units.values.push_back(row < errors ? 1 : 0);
  }
  units.strata.resize(units.values.size());
  units.weights.assign(units.size(), 1);
  units.drawn_from = {std::vector(units.size(), population)};
  const double share = static_cast<double>(errors) / people;
  const double variance = share * (1 - share) / (people - 1) * (1 - people / population);
  return {{share / trials, std::sqrt(variance) / trials, people - 1.0}, units};
}

}  // namespace

TEST_CASE("one trial a subject gives Clopper and Pearson's bound") {
  CHECK(sample_of(99, 1, 0, HUGE_VAL).at_level(0.9).high == Approx(1 - std::pow(0.05, 1.0 / 99)));
  // The 97.5% quantile of the beta distribution with 2 and 221.
  CHECK(sample_of(222, 1, 1, HUGE_VAL).at_level(0.95).high == Approx(0.0248).margin(5e-5));
  CHECK_FALSE(sample_of(99, 2, 0, HUGE_VAL).is_binomial());
  CHECK_FALSE(sample_of(99, 1, 0, 1000).is_binomial());
}

TEST_CASE("an upper bound rises with the errors") {
  const std::uint32_t trials = GENERATE(1, 3, 10);
  const double population = GENERATE(105.0, 130.0, 1000.0, HUGE_VAL);
  double last = 0;
  for (std::uint32_t errors = 0; errors < 30; ++errors) {
    const double bound = sample_of(100, trials, errors, population).at_level(0.95).high;
    CHECK(bound > last);
    last = bound;
  }
}

TEST_CASE("a census has no interval") {
  const Estimate estimate = sample_of(50, 1, 5, 50).at_level(0.95);
  CHECK(estimate.value == 0.1);
  CHECK(std::isnan(estimate.high));
}

}  // namespace matchbench::sampling
