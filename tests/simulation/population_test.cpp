#include "simulation/population.hpp"

#include <algorithm>
#include <catch2/catch.hpp>

namespace matchbench {
namespace {

PopulationSpec two_cohorts(std::uint64_t first_subjects) {
  return {.cohorts = {{.labels = {{"race", "a"}}, .ranges = {{"age", 20, 22}}, .subjects = first_subjects},
                      {.labels = {{"race", "b"}}, .ranges = {{"age", 60, 60}}, .subjects = 4}},
          .condition = "light",
          .conditions = {"dim", "day"}};
}

TEST_CASE("each simulated subject has its samples in each condition, and labels of its own cohort") {
  const Samples samples = simulate_population(two_cohorts(10), 1);
  REQUIRE(samples.count == 14 * 2 * 2);
  for (std::size_t row = 0; row < samples.count; ++row) {
    const int age = std::stoi(samples.attributes.at("age")[row]);
    CHECK(samples.subjects.codes[row] == row / 4);
    CHECK(samples.attributes.at("race")[row] == (row < 40 ? "a" : "b"));
    CHECK(samples.attributes.at("light")[row] == (row % 4 < 2 ? "dim" : "day"));
    CHECK((row < 40 ? age >= 20 && age <= 22 : age == 60));
  }
}

TEST_CASE("a cohort's faces follow the seed, and not the size of another cohort") {
  const auto last_cohort = [](std::uint64_t first_subjects, std::uint64_t seed) {
    const auto contents = simulate_population(two_cohorts(first_subjects), seed).contents;
    return std::vector(contents.end() - 16, contents.end());
  };
  CHECK(last_cohort(3, 1) == last_cohort(9, 1));
  CHECK(last_cohort(3, 1) != last_cohort(3, 2));
}

}  // namespace
}  // namespace matchbench
