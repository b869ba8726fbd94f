// The census of pairs, tiles and spread cells against a look at every cell.
#include <catch2/catch.hpp>
#include <map>
#include <set>

#include "protocol/spread.hpp"
#include "protocol/tiles.hpp"
#include "support/labelled_pairs.hpp"

namespace matchbench {
namespace {

/// Mated and non-mated pairs by cohort's name, from the labels alone.
std::map<std::string, std::array<std::uint64_t, 2>> naive_census(const Pairs& pairs, bool yoked) {
  std::map<std::string, std::array<std::uint64_t, 2>> counts;
  for_each_cell(pairs, [&](Cell cell) {
    const auto probe = [&](const char* name) {
      return pairs.probes->attributes.at(name)[pairs.probe_of(cell)];
    };
    const auto reference = [&](const char* name) {
      return pairs.references->attributes.at(name)[pairs.reference_of(cell)];
    };
    if (yoked && probe("sex") != reference("sex")) return;
    const auto add = [&](const std::string& name) { ++counts[name][pairs.is_mated(cell) ? 0 : 1]; };
    add("all");
    if (probe("race") == reference("race")) add("race=" + probe("race"));
    add("probe.sex=" + probe("sex"));
    add("probe.race=" + probe("race") + "&reference.race=" + reference("race"));
    if (!pairs.one_set) return;
    add("probe.sex=" + reference("sex"));
    add("probe.race=" + reference("race") + "&reference.race=" + probe("race"));
  });
  return counts;
}

}  // namespace

TEST_CASE("cohorts hold the pairs that their labels say") {
  const auto shape = GENERATE(PairShape::grid, PairShape::one_set, PairShape::list);
  const bool yoked = GENERATE(false, true);
  mb::Random random(1);
  const Cohorts cohorts = labelled_cohorts(labelled_pairs(shape, 50, random), yoked);
  for (const auto& [name, counts] : naive_census(cohorts.pairs(), yoked)) {
    CAPTURE(shape, yoked, name);
    const auto found = std::ranges::find(cohorts.cohorts(), name, &Cohort::name);
    REQUIRE(found != cohorts.cohorts().end());
    CHECK(std::array{found->mated, found->non_mated} == counts);
  }
}

TEST_CASE("a pair is in the same cells of FMR matrices as its classes in a crossing are") {
  mb::Random random(2);
  const Cohorts cohorts = labelled_cohorts(labelled_pairs(PairShape::grid, 40, random), false);
  std::size_t matrices = 0;
  std::size_t wrong = 0;
  for (const Crossing& crossing : cohorts.crossings()) {
    for (const auto index : crossing.divisions) {
      const Grouping& grouping = cohorts.divisions()[index].grouping;
      ++matrices;
      for_each_cell(cohorts.pairs(), [&](Cell cell) {
        const Cell classes{crossing.rows[crossing.row_classes[cell.row]],
                           crossing.columns[crossing.column_classes[cell.column]]};
        wrong +=
            grouping.cohort_of(cell.row, cell.column, 0) == grouping.cohort_of(classes.row, classes.column, 0)
                ? 0
                : 1;
      });
    }
  }
  CHECK(matrices == 3);
  CHECK(wrong == 0);
}

TEST_CASE("tiles hold every pair once") {
  const auto shape = GENERATE(PairShape::grid, PairShape::one_set, PairShape::list);
  const std::uint32_t side = GENERATE(0, 1, 7, 64);
  mb::Random random(3);
  const auto pairs = labelled_pairs(shape, 30, random);
  const Tiling tiling(*pairs, side, 100, 1);
  std::map<Cell, int> seen;
  for (std::uint64_t index = 0; index < tiling.size(); ++index) {
    const Tile tile = tiling[index].value_or(Tile());
    for (std::uint32_t i = 0; i < tile.size(); ++i)
      ++seen[{tile.row + i / tile.columns, tile.column + i % tile.columns}];
  }
  std::size_t wrong = 0;
  for_each_cell(*pairs, [&](Cell cell) { wrong += seen[cell] == 1 ? 0 : 1; });
  CHECK(wrong == 0);
}

TEST_CASE("spread cells are distinct, in order, of the kind asked for, and reach nearly every probe") {
  const auto shape = GENERATE(PairShape::grid, PairShape::one_set, PairShape::list);
  mb::Random random(4);
  const Cohorts cohorts = labelled_cohorts(labelled_pairs(shape, 120, random), true);
  const std::uint64_t total = cohorts.cohorts()[Cohorts::all].non_mated;
  for (const std::uint64_t count : {total / 5, total / 2, 2 * total}) {
    const auto cells = spread_cells(cohorts.roster(), evaluated, Truth::non_mated, total, count);
    CHECK(cells.size() == std::min(count, total));
    CHECK(std::ranges::adjacent_find(cells, std::greater_equal()) == cells.end());
    std::set<std::uint32_t> probes;
    for (const Cell cell : cells) {
      const auto status = cohorts.roster().status(cell);
      if (status.mated || status.role != evaluated) FAIL("not an evaluated non-mated pair");
      probes.insert(cohorts.pairs().probe_of(cell));
    }
    CHECK(probes.size() > 100);
  }
}

}  // namespace matchbench
