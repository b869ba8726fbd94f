#include "comparisons/compared.hpp"

#include <catch2/catch.hpp>

#include "base/lists.hpp"

namespace matchbench {
namespace {

TEST_CASE("a comparison reads back as it was declared, even if its metric's name holds a dot") {
  const ComparisonKind kind =
      GENERATE(ComparisonKind::difference, ComparisonKind::permutation, ComparisonKind::stability);
  const ComparisonSpec spec{.name = "c",
                            .kind = kind,
                            .value = {"fnmr_at_2.5e-2", "fnmr"},
                            .systems = {"a", "b"},
                            .cohorts = {{"race=x"}, {"race=y"}},
                            .adjust_for = {{"sex"}},
                            .origins = {"west", "east"},
                            .rater_value = {"people", "a_prime"}};
  const ComparisonSpec back = recorded_comparisons({.datasets = {{"other"}, compared_dataset(spec)}}).at(0);
  CHECK((back.name == "c" && back.kind == kind && back.systems == spec.systems));
  CHECK((back.value.metric == "fnmr_at_2.5e-2" && back.value.output == "fnmr"));
  CHECK(names_of(back.cohorts) == names_of(spec.cohorts));
  CHECK(names_of(back.adjust_for) == names_of(spec.adjust_for));
  CHECK((back.origins == spec.origins) == (kind == ComparisonKind::permutation));
  CHECK(back.rater_value.text() ==
        (kind == ComparisonKind::stability ? spec.rater_value : spec.value).text());
}

}  // namespace
}  // namespace matchbench
