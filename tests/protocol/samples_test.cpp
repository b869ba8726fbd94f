#include "protocol/samples.hpp"

#include <catch2/catch.hpp>

namespace matchbench {

TEST_CASE("a subset shares its names until one of the two changes them") {
  const Labels whole{{"a", "b", "c"}, {2, 0, 2, 1}};
  Labels part = whole.subset(std::vector<std::uint32_t>{0, 3});
  CHECK(part.names.shares(whole.names));
  CHECK(part.same(0, whole, 2));
  CHECK(!part.same(1, whole, 2));
  CHECK(part.compact().names == Names{"c", "b"});
  CHECK(part.compact().same(1, whole, 3));
  part.names.own()[2] = "z";
  CHECK(part[0] == "z");
  CHECK(whole[0] == "c");
  CHECK(!part.same(0, whole, 0));
}

}  // namespace matchbench
