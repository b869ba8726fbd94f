#include "stats/exact_sum.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <limits>
#include <random>
#include <vector>

using namespace matchbench;

namespace {

double exact_mean(const std::vector<double>& terms, std::size_t split = 0) {
  std::array<ExactSum, 2> parts;
  for (std::size_t i = 0; i < terms.size(); ++i) parts.at(i < split).add(terms[i]);
  parts[0].add(parts[1]);
  return parts[0].mean(terms.size());
}

}  // namespace

TEST_CASE("an exact sum loses neither small terms nor large ones") {
  using Limits = std::numeric_limits<double>;
  CHECK(exact_mean({1e300, 1, -1e300, 3}) == 1);
  CHECK(exact_mean({Limits::max(), Limits::max()}) == Limits::max());
  CHECK(exact_mean({Limits::denorm_min(), 3 * Limits::denorm_min()}) == 2 * Limits::denorm_min());
  CHECK(exact_mean({1, Limits::infinity()}) == Limits::infinity());
  CHECK(std::isnan(exact_mean({-Limits::infinity(), Limits::infinity()})));
}

TEST_CASE("an exact sum is the same in any order and in any shares") {
  std::mt19937 random(3);
  std::vector<double> terms(1000);
  long double plain = 0;
  for (double& term : terms) plain += term = std::ldexp(random(), static_cast<int>(random() % 90) - 70);
  const double first = exact_mean(terms);
  CHECK(first == Approx(static_cast<double>(plain / 1000)).epsilon(1e-15));
  std::ranges::shuffle(terms, random);
  CHECK(exact_mean(terms, 377) == first);
}
