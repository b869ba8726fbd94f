#include "base/results/cohort_key.hpp"

#include <catch2/catch.hpp>

using matchbench::CohortKey;

TEST_CASE("a cell of an FMR matrix gives back the cohorts on its sides") {
  const CohortKey probe = CohortKey::parse("race=a%26reference.b&sex=f");
  const CohortKey reference = CohortKey::parse("race=c&sex=m");
  const CohortKey cell =
      CohortKey::parse(probe.on_side("probe.").joined(reference.on_side("reference.")).name());
  CHECK(cell.side("probe.") == probe);
  CHECK(cell.side("reference.") == reference);
}

TEST_CASE("a cohort's name reads back, whatever its labels hold") {
  const CohortKey key{{{"a&b", "50%26"}, {"sex", "x=y"}, {"site", ""}}};
  CHECK(key.name() == "a%26b=50%2526&sex=x%3Dy&site=");
  CHECK(CohortKey::parse(key.name()) == key);
  CHECK(CohortKey::parse("all").terms.empty());
  CHECK(CohortKey().name() == "all");
  CHECK(CohortKey::parse("share=5%").labels() == std::vector<std::string>{"5%"});
}

TEST_CASE("a cohort names its grouping and its cells") {
  const CohortKey key = CohortKey::parse("race=a&sex=f");
  CHECK(key.grouping().name() == "race=*&sex=*");
  CHECK(key.has("sex"));
  CHECK_FALSE(key.has("f"));
  CHECK(key.on_side("probe.").joined(CohortKey::parse("race=b").on_side("reference.")).name() ==
        "probe.race=a&probe.sex=f&reference.race=b");
}
