#include "base/parallel.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <span>

namespace matchbench {

TEST_CASE("appended zeros replace what the memory held, and leave the values before them") {
  const std::size_t before = GENERATE(0, 1001, 600000);
  const std::size_t count = GENERATE(5, 524288, 1500003);
  Buffer<std::uint32_t> values(before + count + 10, 7);
  values.resize(before);
  append_copies(values, count, 0);
  REQUIRE(values.size() == before + count);
  CHECK(std::ranges::count(std::span(values).first(before), 7U) == static_cast<std::ptrdiff_t>(before));
  CHECK(std::ranges::count(std::span(values).last(count), 0U) == static_cast<std::ptrdiff_t>(count));
}

}  // namespace matchbench
