// The highest scores of each row against a sort of all of them.
#include "fusion/highest_scores.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <functional>

#include "matchbench/random.hpp"

namespace matchbench {
namespace {

enum class Shape { smooth, tied, best_first, failing };

/// Its bounds are too high by up to `slack`; with none, it does not screen.
class BoundedScores : public ScoreSource {
 public:
  BoundedScores(Shape shape, double sign, double slack) : shape_(shape), sign_(sign), slack_(slack) {}

  double at(Cell cell) const {
    mb::Random random(std::uint64_t{cell.row} << 32U | cell.column);
    if (shape_ == Shape::failing && random.below(cell.row % 4 == 0 ? 200 : 2) != 0) return std::nan("");
    const double score = random.normal() + (shape_ == Shape::best_first && cell.column < 900 ? 3 : 0);
    return sign_ * (shape_ == Shape::tied ? std::round(score) : score);
  }

  void pick(std::span<const Cell> cells, std::span<double> scores) const override {
    std::ranges::transform(cells, scores.begin(), [&](Cell cell) { return at(cell); });
  }
  Block read(const Tile& tile, Scratch& scratch) const override { return raised(tile, 0, scratch); }
  bool screens(double /*sign*/) const override { return slack_ > 0; }
  Block read_bounds(const Tile& tile, double /*sign*/, Scratch& scratch) const override {
    return raised(tile, slack_, scratch);
  }

 private:
  Block raised(const Tile& tile, double slack, Scratch& scratch) const {
    scratch.wide.resize(tile.size());
    for (std::uint32_t i = 0; i < tile.size(); ++i) {
      const Cell cell{tile.row + i / tile.columns, tile.column + i % tile.columns};
      scratch.wide[i] = at(cell) + sign_ * slack * (cell.column % 7) / 6;
    }
    return {.wide = scratch.wide.data(), .stride = tile.columns};
  }

  Shape shape_;
  double sign_, slack_;
};

std::vector<double> sorted_highest(std::vector<double> similarities, std::size_t depth) {
  std::erase_if(similarities, [](double score) { return std::isnan(score); });
  std::ranges::sort(similarities, std::greater());
  similarities.resize(std::min(similarities.size(), depth));
  return similarities;
}

}  // namespace

TEST_CASE("each row's highest scores are found, and in the same order with or without bounds") {
  const Shape shape = GENERATE(Shape::smooth, Shape::tied, Shape::best_first, Shape::failing);
  const std::size_t depth = GENERATE(1, 40, 400, 5000);
  const double sign = depth == 40 ? -1 : 1;
  const BoundedScores exact(shape, sign, 0);
  const BoundedScores bounded(shape, sign, GENERATE(0.2, 3.0));
  HighestScores by_block(exact, sign, depth);
  HighestScores by_bounds(bounded, sign, depth);
  for (std::uint32_t first = 0; first < 15; first += 5) {
    const Tile tile{first, 5, 3, 2500};
    std::vector<std::vector<double>> found;
    by_block.find(tile, [&](std::size_t /*row*/, std::span<double> own) {
      found.emplace_back(own.begin(), own.end());
    });
    REQUIRE(found.size() == tile.rows);
    std::size_t rows = 0;
    by_bounds.find(tile, [&](std::size_t row, std::span<double> own) {
      ++rows;
      CHECK(std::ranges::equal(own, found[row]));
      std::vector<double> all;
      for (std::uint32_t j = 0; j < tile.columns; ++j)
        all.push_back(sign * exact.at({first + static_cast<std::uint32_t>(row), tile.column + j}));
      CHECK(sorted_highest(found[row], SIZE_MAX) == sorted_highest(all, depth));
    });
    CHECK(rows == tile.rows);
  }
}

}  // namespace matchbench
