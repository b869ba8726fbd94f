#include "stats/bootstrap.hpp"

#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

namespace matchbench {

TEST_CASE("replicates draw a whole stratum, and vary as independent draws do") {
  const std::uint32_t count = GENERATE(200, 3000);
  const UnitRange stratum{1, count};
  // Values in order, as sorted ids may have them, are the worst case for replicates that share a draw.
  std::vector<double> sums;
  for (std::uint32_t block = 0; block < 64; ++block) {
    const auto weights = draw_weights({&stratum, 1}, 5, block);
    for (std::size_t lane = 0; lane < block_replicates; ++lane) {
      std::uint32_t drawn = 0;
      double sum = 0;
      for (std::uint32_t unit = 0; unit < count; ++unit) {
        drawn += weights[stratum.first + unit][lane];
        sum += weights[stratum.first + unit][lane] * (unit < count / 2 ? 1 : -1);
      }
      REQUIRE(drawn == count);
      sums.push_back(sum / std::sqrt(count));
    }
  }
  double variance = 0;
  double covariance = 0;
  for (std::size_t i = 1; i < sums.size(); ++i) {
    variance += sums[i] * sums[i] / static_cast<double>(sums.size());
    covariance += sums[i] * sums[i - 1] / static_cast<double>(sums.size());
  }
  // Three standard errors of 4,096 independent replicates.
  CHECK(std::abs(variance - 1) < 0.066);
  CHECK(std::abs(covariance) < 0.047);
}

}  // namespace matchbench
