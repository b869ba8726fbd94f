#include "comparisons/verdict_bounds.hpp"

#include <catch2/catch.hpp>
#include <cmath>

namespace matchbench {
namespace {

/// An error rate of `subjects` with ten trials each, which vary as independent ones would.
Figure error_rate_of(double rate, double subjects) {
  const double trials = 10 * subjects;
  return {
      .estimate = {rate},
      .uncertainty = {
          Uncertainty::Shape::proportion, rate * (1 - rate) / trials, {trials, subjects, subjects}, {0, 1}}};
}

Interval bounds_of(const Figure& figure, double growth = 1) {
  const RequirementRow row{.value = figure.estimate.value, .confidence = 0.95, .errors = 0};
  return figure_bounds(figure, {.type = MB_OUTPUT_OF_MATED, .role = OutputRole::error_rate}, row, growth);
}

TEST_CASE("without errors, a subject's trials count as one") {
  CHECK(bounds_of(error_rate_of(0, 99)).high == Approx(1 - std::pow(0.05, 1.0 / 99)));
  CHECK(bounds_of(error_rate_of(0, 99), 3).high == Approx(1 - std::pow(0.05, 1.0 / 297)));
}

TEST_CASE("a verdict allows for subjects who always fail even where an interval no longer does") {
  const Figure figure = error_rate_of(0.002, 1000);
  const double allowed = 0.002 + 0.998 * (1 - std::pow(0.05, 1.0 / 1000));
  CHECK(interval_of(0.002, figure.uncertainty, 0.9).high < allowed);
  CHECK(interval_of(0.002, figure.uncertainty, 0.9, Allowance::full).high == Approx(allowed));
  CHECK(bounds_of(figure).high > allowed);
}

TEST_CASE("no rate passes at an FMR that too few pairs of subjects could not show") {
  Figure figure = error_rate_of(0.01, 70);
  figure.target = {.fmr = 1e-3, .subject_pairs = 70 * 69 / 2.0, .subjects = 70};
  CHECK(bounds_of(figure).high == 1);
  CHECK(bounds_of(figure, 1.2).high < 0.1);
}

}  // namespace
}  // namespace matchbench
