#include "sampling/frame.hpp"

#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "base/lists.hpp"

namespace matchbench::sampling {
namespace {

Population split_by_size(const std::vector<int>& site_sizes) {
  std::vector<std::string> sites;
  std::vector<std::string> people;
  for (std::size_t site = 0; site < site_sizes.size(); ++site)
    sites.insert(sites.end(), site_sizes[site], std::to_string(site));
  while (people.size() < sites.size()) people.push_back(std::to_string(people.size()));
  const Labels strata = Labels::of(std::vector<std::string>(sites.size(), "all"));
  Population population =
      make_frame(strata, {"site", "subject"}, {Labels::of(sites), Labels::of(people)}, {}).population;
  Results results;
  Output output("design", "plugin", results, 0.95);
  stratify_by_site_size(population, "site", output);
  return population;
}

TEST_CASE("sites are split into classes of size only if their sizes vary by more than their mean") {
  CHECK(names_of(split_by_size({10, 20, 45}).strata) == std::vector<std::string>{"all"});
  const Population split = split_by_size({2, 100, 3, 26, 25, 2, 7});
  CHECK(names_of(split.strata) ==
        std::vector<std::string>{"site_size=26-100", "site_size=7-25", "site_size=2-3"});
  for (std::uint32_t stratum = 0; stratum < 3; ++stratum) {
    const int size = std::array{126, 32, 7}.at(stratum);
    CHECK((split.strata[stratum].size == size && std::ranges::count(split.units.strata, stratum) == size));
    CHECK(split.strata[stratum].share == Approx(size / 165.0));
  }
}

}  // namespace
}  // namespace matchbench::sampling
