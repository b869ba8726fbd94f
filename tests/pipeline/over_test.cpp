#include <catch2/catch.hpp>
#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "pipeline/over/completed.hpp"
#include "pipeline/over/transactions.hpp"
#include "support/labelled_pairs.hpp"

namespace matchbench {
namespace {

using ScoreOf = std::function<double(std::uint32_t probe, std::uint32_t reference)>;

class FormulaSource : public ScoreSource {
 public:
  FormulaSource(std::shared_ptr<const Pairs> pairs, ScoreOf score)
      : pairs_(std::move(pairs)), score_(std::move(score)) {}

  Block read(const Tile& tile, Scratch& scratch) const override {
    scratch.wide.resize(tile.size());
    for (std::uint32_t i = 0; i < tile.size(); ++i)
      scratch.wide[i] = at({tile.row + i / tile.columns, tile.column + i % tile.columns});
    return {.wide = scratch.wide.data(), .stride = tile.columns};
  }
  void pick(std::span<const Cell> cells, std::span<double> scores) const override {
    std::ranges::transform(cells, scores.begin(), [&](Cell cell) { return at(cell); });
  }

 private:
  double at(Cell cell) const { return score_(pairs_->probe_of(cell), pairs_->reference_of(cell)); }

  std::shared_ptr<const Pairs> pairs_;
  ScoreOf score_;
};

/// By the ids of the probe and the reference. A failure is minus infinity.
using ScoresById = std::map<std::pair<std::string, std::string>, double>;

double or_lowest(double score) { return std::isnan(score) ? -HUGE_VAL : score; }

template <class Visit>
void for_each_pair(const Pairs& pairs, const Visit& visit) {
  for (Cell cell{0, 0}; cell.row < pairs.rows(); ++cell.row) {
    for (cell.column = 0; cell.column < pairs.columns(); ++cell.column)
      visit(cell, pairs.probe_of(cell), pairs.reference_of(cell));
  }
}

/// Read as a block, which must agree with picking each pair.
ScoresById merged_scores(const std::shared_ptr<const ScoreSource>& source, const Merging& merging) {
  const Pairs& pairs = *merging.pairs;
  const auto scores = merged(source, 1, std::make_shared<Merging>(merging));
  Scratch scratch;
  const Block block = scores->read({0, pairs.rows(), 0, pairs.columns()}, scratch);
  ScoresById found;
  for_each_pair(pairs, [&](Cell cell, std::uint32_t probe, std::uint32_t reference) {
    double picked = 0;
    scores->pick({&cell, 1}, {&picked, 1});
    REQUIRE(or_lowest(picked) == or_lowest(block.at(cell.row, cell.column)));
    found[{pairs.probes->ids[probe], pairs.references->ids[reference]}] = or_lowest(picked);
  });
  return found;
}

double scattered(std::uint32_t probe, std::uint32_t reference) { return (probe * 37 + reference * 101) % 53; }

TEST_CASE("the completed comparisons are exactly those with a score") {
  const PairShape shape = GENERATE(PairShape::grid, PairShape::list);
  const bool whole_samples = GENERATE(true, false);
  const ScoreOf score = [&](std::uint32_t probe, std::uint32_t reference) {
    const bool failed = whole_samples ? probe % 7 == 0 || reference == 3 : (probe + reference) % 5 == 0;
    return failed ? undefined : scattered(probe, reference);
  };
  mb::Random random(1);
  const auto pairs = labelled_pairs(shape, 30, random);
  const auto source = std::make_shared<FormulaSource>(pairs, score);
  ScoresById expected;
  for_each_pair(*pairs, [&](Cell /*cell*/, std::uint32_t probe, std::uint32_t reference) {
    if (const double one = score(probe, reference); !std::isnan(one))
      expected[{pairs->probes->ids[probe], pairs->references->ids[reference]}] = one;
  });
  const Merging completed = completed_comparisons(Roster(pairs, {}, {}, 0), *source);
  CHECK(merged_scores(source, completed) == expected);
  CHECK(completed.pairs->listed == (shape == PairShape::list || !whole_samples));
}

TEST_CASE("a transaction has the best score of its allowed attempts, and fails only if they all do") {
  const std::uint32_t allowed = GENERATE(1, 2, 50);
  const ScoreOf score = [](std::uint32_t probe, std::uint32_t reference) {
    return (probe + reference) % 3 == 0 ? undefined : scattered(probe, reference);
  };
  mb::Random random(2);
  const auto pairs = labelled_pairs(PairShape::grid, 70, random);
  // Several subjects share each site, but their transactions stay apart.
  std::map<std::string, std::vector<std::uint32_t>> attempts;
  for (std::uint32_t probe = 0; probe < pairs->rows(); ++probe)
    attempts[pairs->probes->subjects[probe]].push_back(probe);
  ScoresById expected;
  for (const auto& [subject, probes] : attempts) {
    for (std::uint32_t reference = 0; reference < pairs->columns(); ++reference) {
      double& best = expected[{pairs->probes->ids[probes[0]], pairs->references->ids[reference]}] = -HUGE_VAL;
      for (std::size_t turn = 0; turn < std::min<std::size_t>(allowed, probes.size()); ++turn)
        best = std::fmax(best, score(probes[turn], reference));
    }
  }
  const Merging transactions = transactions_of(*pairs, {{"site"}, allowed}, "system");
  CHECK(merged_scores(std::make_shared<FormulaSource>(pairs, score), transactions) == expected);
}

}  // namespace
}  // namespace matchbench
