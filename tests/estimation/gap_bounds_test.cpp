#include "estimation/intervals/gap_bounds.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

#include "matchbench/random.hpp"

namespace matchbench {
namespace {

TEST_CASE("the extreme rates hold the least and the greatest gap that the intervals allow") {
  mb::Random random(GENERATE(range(1, 40)));
  std::vector<Estimate> rates(2 + random.below(6));
  for (Estimate& rate : rates) {
    const double value = 0.01 + 0.3 * random.uniform();
    rate = {value, value * (1 - 0.9 * random.uniform()), value + 0.1 * random.uniform()};
  }
  double least = 0;
  double most = 0;
  for (const Estimate& one : rates) {
    for (const Estimate& other : rates) {
      least = std::max(least, one.low - other.high);
      if (&one != &other) most = std::max(most, one.high - other.low);
    }
  }
  std::vector<double> gaps;
  bool within = true;
  for_extreme_rates(std::vector<Estimate>(rates.size()), rates, [&](std::span<const mb_error_rates> cohorts) {
    const auto [lowest, highest] = std::ranges::minmax(cohorts, {}, &mb_error_rates::fnmr);
    gaps.push_back(highest.fnmr - lowest.fnmr);
    for (std::size_t i = 0; i < rates.size(); ++i)
      within = within && std::isnan(cohorts[i].fmr) && cohorts[i].fnmr >= rates[i].low &&
               cohorts[i].fnmr <= rates[i].high;
  });
  CHECK(within);
  CHECK(std::ranges::min(gaps) == Approx(least).margin(1e-15));
  CHECK(std::ranges::max(gaps) == Approx(most));
}

}  // namespace
}  // namespace matchbench
