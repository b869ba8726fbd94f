#include <catch2/catch.hpp>

#include "sampling/left_out.hpp"
#include "sampling/stratum_names.hpp"

namespace matchbench::sampling {

TEST_CASE("a stratum lies within the groups that name some of its labels") {
  CHECK(lies_within("race=a&sex=f", "Sex=F"));
  CHECK(lies_within("race=a&sex=f", "sex=f&race=a"));
  CHECK(lies_within("race=a%26b", "A&B"));
  CHECK(lies_within("north", "region=north"));
  CHECK_FALSE(lies_within("race=a", "race=a&sex=f"));
  CHECK_FALSE(lies_within("race=a&sex=f", "sex=a"));
  CHECK_FALSE(lies_within("race=ab", "a"));
}

TEST_CASE("a name finds only the stratum that it stands for in full") {
  const std::vector<Stratum> strata{{"race=a&sex=f"}, {"race=a&sex=m"}};
  CHECK(place_of_stratum(strata, "SEX=M&race=A") == 1U);
  CHECK_FALSE(place_of_stratum(strata, "sex=m"));
  CHECK_FALSE(place_of_stratum(strata, "m"));
}

TEST_CASE("every planned stratum must be collected or left out") {
  const std::vector<Stratum> planned{{"race=a&sex=f"}, {"race=a&sex=m"}, {"race=b&sex=f"}};
  const std::vector<std::string> collected{"race=b&sex=f&site_size=1-3"};
  CHECK_THROWS_WITH(left_out_strata({}, planned, collected),
                    Catch::Contains("`race=a&sex=f` or `race=a&sex=m`"));
  CHECK_THROWS_WITH(left_out_strata({.leave_out = {{"sex=m"}}}, planned, collected),
                    Catch::Contains("no stratum `race=a&sex=f`,"));
  CHECK(left_out_strata({.leave_out = {{"race=a"}}}, planned, collected).size() == 2);
}

TEST_CASE("clusters are counted within their parents") {
  const std::vector<std::uint32_t> strata{0, 0, 0, 1, 1};
  const Units units{
      .strata = strata,
      .clusters = {nested_codes(strata, std::vector<std::uint32_t>{7, 7, 8, 7, 7}), {0, 1, 2, 3, 4}}};
  CHECK(units.siblings(0) == std::vector<double>{2, 2, 2, 1, 1});
  CHECK(units.siblings(1) == std::vector<double>{2, 2, 1, 2, 2});
}

}  // namespace matchbench::sampling
