#include "stats/inference/intervals.hpp"

#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

namespace matchbench {

TEST_CASE("A beta interval of whole counts is that of R's binom.test") {
  // Every case of data/oracles/binomial_intervals.
  const auto [errors, trials, level, low, high] = GENERATE(table<double, double, double, double, double>({
      {0, 20, 0.95, 0, 0.168433470983085},
      {0, 29956, 0.95, 0, 0.000123135676763206},
      {1, 20, 0.95, 0.00126508949794981, 0.248732762772028},
      {3, 1000, 0.95, 0.000619099931649572, 0.00874202323847828},
      {10, 20, 0.95, 0.271957849560792, 0.728042150439208},
      {20, 20, 0.95, 0.831566529016915, 1},
      {20, 200256, 0.95, 6.1005545424794e-05, 0.00015424026327423},
      {334, 3345592, 0.95, 8.94126413415855e-05, 0.000111133900886526},
      {1470, 10000, 0.95, 0.140113185683857, 0.154093068697642},
      {0, 1, 0.9, 0, 0.95},
      {5, 6247500, 0.99, 1.72537573867296e-07, 2.2648657942425e-06},
  }));
  const Interval interval = beta_interval(errors / trials, trials, level);
  CHECK(interval.low == Approx(low).epsilon(1e-8));
  CHECK(interval.high == Approx(high).epsilon(1e-8));
}

TEST_CASE("A beta interval exists for any number of trials") {
  const double trials = GENERATE(range(6, 19));
  const Interval interval = beta_interval(0.02, std::pow(10, trials), 0.95);
  CHECK(interval.high - interval.low ==
        Approx(2 * 1.959964 * 0.14 * std::pow(10, -trials / 2)).epsilon(0.01));
}

TEST_CASE("Only a small test's interval allows for subjects who always fail beside the errors seen") {
  const auto high = [](double subjects) {
    const double trials = 25 * subjects;
    return proportion_interval(0.01, 0.01 * 0.99 / trials, {trials, subjects, subjects}, 0.95).high;
  };
  CHECK(high(60) == Approx(1 - 0.99 * std::pow(0.025, 1.0 / 60)));
  CHECK(high(500) == Approx(beta_interval(0.01, 25 * 500, 0.95).high).epsilon(0.002));
}

TEST_CASE("An interval leans away from the replicates' bias, and towards their long tail") {
  const auto ends = [](const std::vector<float>& deviations) {
    Uncertainty uncertainty{Uncertainty::Shape::normal, replicate_variance(deviations), {.subjects = 100}};
    uncertainty.unseen = leaning(deviations, uncertainty, 0.95);
    return interval_of(0, uncertainty, 0.95);
  };
  const Interval even = ends({-1, 0, 0, 1});
  CHECK(even.high == Approx(1.984217 * std::sqrt(2.0 / 3)));
  CHECK(even.low == -even.high);
  const Interval biased = ends({-2, -1, -1, 0});
  CHECK(biased.low == even.low);
  CHECK(biased.high > even.high + 2);
  const Interval skewed = ends({1, 1, 1, -3});
  CHECK(skewed.low < -skewed.high - 2);
}

}  // namespace matchbench
