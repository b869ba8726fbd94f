#include "report/privacy/small_cohorts.hpp"

#include <catch2/catch.hpp>

#include "matchbench/abi.h"

namespace matchbench {
namespace {

TEST_CASE("a small cohort is hidden with its cells, and with the next one, which would give it away") {
  const Results results{
      .groupings = {{"probe.sex=*&reference.sex=*",
                     {"probe.sex=f&reference.sex=m", "probe.sex=f&reference.sex=x"},
                     true,
                     {499, 252}},
                    {"sex=*", {"sex=f", "sex=m", "sex=x"}, false, {250, 249, 2}}},
      .metric_infos = {
          {.name = "low", .outputs = {{"fnmr", MB_OUTPUT_OF_MATED}, {"fmr", MB_OUTPUT_OF_NON_MATED}}}}};
  const SmallCohorts small(results);
  CHECK(small.listed() == std::vector<std::string>{"sex=x"});
  CHECK((small.contains("probe.sex=f&reference.sex=x") && !small.contains("probe.sex=f&reference.sex=m")));
  CHECK((small.hides("sex=x", "low", "fmr") && small.hides("sex=m", "low", "fnmr")));
  CHECK((!small.hides("sex=m", "low", "fmr") && !small.hides("sex=f", "low", "fnmr")));
}

TEST_CASE("small cohorts that together hold enough people hide each other") {
  const SmallCohorts small({.groupings = {{"site=*", {"site=a", "site=b", "site=c"}, false, {3, 4, 90}}}});
  CHECK(small.listed().size() == 2);
  CHECK(small.complements().empty());
}

TEST_CASE("an attribute with one person to a label is an id") {
  const SmallCohorts small({.groupings = {{"badge=*", {"badge=17", "badge=23"}, false, {1, 1}}}});
  CHECK(small.is_personal("probe.badge=17"));
  CHECK(small.listed().empty());
}

}  // namespace
}  // namespace matchbench
