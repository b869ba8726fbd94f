// One pass, and the forecast that aims it, against a look at every pair.
#include "counting/sweep.hpp"

#include <catch2/catch.hpp>
#include <cmath>
#include <functional>

#include "counting/forecast.hpp"
#include "counting/known_scores.hpp"
#include "counting/windows.hpp"
#include "support/labelled_pairs.hpp"

namespace matchbench {
namespace {

/// Scores in steps of `grain`, a few of which fail.
class DrawnScores : public ScoreSource {
 public:
  explicit DrawnScores(double grain) : grain_(grain) {}

  double at(Cell cell) const {
    mb::Random random(std::uint64_t{cell.row} << 32U | cell.column);
    return random.below(200) == 0 ? std::nan("") : std::round(random.normal() / grain_) * grain_;
  }

  void pick(std::span<const Cell> cells, std::span<double> scores) const override {
    std::ranges::transform(cells, scores.begin(), [&](Cell cell) { return at(cell); });
  }
  Block read(const Tile& tile, Scratch& scratch) const override {
    scratch.wide.resize(tile.size());
    for (std::uint32_t i = 0; i < tile.size(); ++i)
      scratch.wide[i] = at({tile.row + i / tile.columns, tile.column + i % tile.columns});
    return {.wide = scratch.wide.data(), .stride = tile.columns};
  }

 private:
  double grain_;
};

/// Each cohort's non-mated keys, falling.
std::vector<std::vector<ScoreKey>> naive_keys(const Cohorts& cohorts, const DrawnScores& scores) {
  std::vector<std::vector<ScoreKey>> keys(cohorts.cohorts().size());
  for_each_cell(cohorts.pairs(), [&](Cell cell) {
    const auto status = cohorts.roster().status(cell);
    const ScoreKey key = key_of(scores.at(cell));
    if (!status.mated)
      cohorts.for_each_cohort(cell, status.role, [&](auto cohort) { keys[cohort].push_back(key); });
  });
  for (auto& own : keys) sort_falling(own);
  return keys;
}

std::uint64_t naive_count_from(const std::vector<ScoreKey>& keys, ScoreKey lowest) {
  return std::ranges::upper_bound(keys, lowest, std::greater()) - keys.begin();
}

/// One pass that keeps no pairs, and is aimed at `ranks` of `all` alone.
std::vector<ExactRoc> aimed_pass(const Cohorts& cohorts, const System& system,
                                 std::span<const std::uint64_t> ranks) {
  const std::size_t count = cohorts.cohorts().size();
  const Forecast forecast(cohorts, sorted_pairs(system, forecast_cells(cohorts, 800)));
  std::vector<Recount> recounts(count);
  for (const auto rank : ranks) forecast.aim_at(Cohorts::all, rank, recounts[Cohorts::all]);
  Tally tally(system, count);
  open_windows(cohorts, recounts, tally);
  for (std::size_t cohort = 0; cohort < count; ++cohort)
    tally.cohorts[cohort].edges = Edges(recounts[cohort].edges, {-3, 3}, 100000);
  for (const std::uint32_t shard : {0, 1})
    sweep(cohorts, Tiling(cohorts.pairs(), 37, cohorts.part_size(), 1), {&tally, 1}, 2, {shard, 2});
  std::vector<ExactRoc> rocs;
  for (std::size_t cohort = 0; cohort < count; ++cohort) {
    rocs.emplace_back(std::span<const KeyedPair>(),
                      std::vector<Subsample>{{.floor = above_all - 2, .borrowed = true}},
                      cohorts.cohorts()[cohort].non_mated, tally.cohorts[cohort].failed, 1, 0);
  }
  learn_counts(cohorts, tally, rocs);
  return rocs;
}

}  // namespace

TEST_CASE("one pass finds deep thresholds, and every cohort's count at them") {
  const auto shape = GENERATE(PairShape::grid, PairShape::one_set, PairShape::list);
  const double grain = GENERATE(1e-9, 0.01, 1.0);
  CAPTURE(shape, grain);
  mb::Random random(5);
  const auto pairs = labelled_pairs(shape, 130, random);
  const Cohorts cohorts = labelled_cohorts(pairs, grain == 0.01);
  const auto scores = std::make_shared<DrawnScores>(grain);
  const auto keys = naive_keys(cohorts, *scores);
  const auto& all = keys[Cohorts::all];
  const std::array<std::uint64_t, 3> ranks{all.size() / 10, all.size() / 2, all.size() * 4 / 5};
  auto rocs = aimed_pass(cohorts, {.pairs = pairs, .source = scores}, ranks);
  for (const auto rank : ranks) {
    const ScoreKey threshold = all[naive_count_from(all, all[rank] + 1) - 1];
    REQUIRE(rocs[Cohorts::all].lowest_accepted(rank) == threshold);
    std::size_t wrong = 0;
    for (std::size_t cohort = 0; cohort < rocs.size(); ++cohort) {
      wrong +=
          rocs[cohort].known_false_matches(threshold) == naive_count_from(keys[cohort], threshold) ? 0 : 1;
      wrong += rocs[cohort].totals().failed_non_mated ==
                       keys[cohort].size() - naive_count_from(keys[cohort], failed_key + 1)
                   ? 0
                   : 1;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("guessed floors lie below the true ones, but not far") {
  mb::Random random(6);
  const auto pairs = labelled_pairs(PairShape::grid, 200, random);
  const Cohorts cohorts = labelled_cohorts(pairs, false);
  const auto scores = std::make_shared<DrawnScores>(1e-9);
  const auto all = naive_keys(cohorts, *scores)[Cohorts::all];
  const Forecast forecast(cohorts,
                          sorted_pairs({.pairs = pairs, .source = scores}, forecast_cells(cohorts, 4000)));
  std::vector<Subsample> subsamples{
      {.depth = 1000}, {.thinning = 4, .depth = 1000}, {.thinning = 16, .depth = bottomless}};
  forecast.guess_floors(Cohorts::all, subsamples);
  for (const Subsample& subsample : std::span(subsamples).first(2)) {
    CHECK(naive_count_from(all, subsample.floor) > subsample.thinning * subsample.depth);
    CHECK(naive_count_from(all, subsample.floor) < 2 * subsample.thinning * subsample.depth);
  }
  CHECK(subsamples.back().floor == below_all);
}

}  // namespace matchbench
