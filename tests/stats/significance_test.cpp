#include "stats/inference/significance.hpp"

#include <catch2/catch.hpp>
#include <cmath>

#include "stats/inference/anova.hpp"

namespace matchbench {

TEST_CASE("Holm's correction gives what R's p.adjust does") {
  const std::vector p{0.04, 0.001, 0.0206, 0.012, 0.012, 0.3, 0.049, 0.9};
  CHECK_THAT(holm(p), Catch::Matchers::Approx(std::vector{0.16, 0.008, 0.103, 0.084, 0.084, 0.6, 0.16, 0.9}));
}

TEST_CASE("An undefined p is no test, and unlisted tests count") {
  const std::vector adjusted = holm(std::vector{0.01, std::nan(""), 0.02}, 3);
  CHECK(adjusted[0] == Approx(0.05));
  CHECK(std::isnan(adjusted[1]));
  CHECK(adjusted[2] == Approx(0.08));
}

TEST_CASE("F(1, 24) = 6.15 has p = 0.0206") { CHECK(f_test_p(6.15, 1, 24) == Approx(0.02055).margin(1e-5)); }

TEST_CASE("Too many relabelings are sampled, and give the hypergeometric tail") {
  // Of 20 ones among 40 values, the first 20 hold 13: P(X <= 7 or X >= 13) = 0.11283.
  std::vector<double> values(40);
  std::fill_n(values.begin() + 7, 20, 1);
  const PermutationTest test = permutation_test(values, 20, 1);
  CHECK_FALSE(test.exact);
  CHECK(test.difference == Approx(0.3));
  CHECK(static_cast<double>(test.as_extreme) / static_cast<double>(test.relabelings) ==
        Approx(0.11283).margin(0.002));
}

TEST_CASE("Raters who all agree leave nothing to test against") {
  const AnovaGroup group{{0.1, 0.7}, {0.1, 0.7}, {0.1, 0.7}};
  const MixedAnova anova = mixed_anova(std::vector{group, group});
  CHECK(std::isnan(anova.between.f));
  CHECK(std::isnan(anova.within.p));
}

}  // namespace matchbench
