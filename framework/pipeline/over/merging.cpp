#include "pipeline/over/merging.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/results/estimate.hpp"

namespace matchbench {
namespace {

class MergedSource : public ScoreSource {
 public:
  MergedSource(std::shared_ptr<const ScoreSource> source, double sign, std::shared_ptr<const Merging> merging)
      : source_(std::move(source)), sign_(sign), merging_(std::move(merging)) {}

  Block read(const Tile& tile, Scratch& scratch) const override {
    scratch.wide.assign(tile.size(), undefined);
    if (merging_->pairs->listed) {
      Buffer<Cell> cells(tile.columns);
      for (std::uint32_t i = 0; i < tile.columns; ++i) cells[i] = {0, tile.column + i};
      pick(cells, scratch.wide);
    } else {
      read_grid(tile, scratch);
    }
    return {.wide = scratch.wide.data(), .stride = tile.columns};
  }

  void pick(std::span<const Cell> cells, std::span<double> scores) const override {
    const bool listed = merging_->pairs->listed;
    const auto members_of = [&](Cell cell) { return merging_->members_of(listed ? cell.column : cell.row); };
    std::vector<Cell> old;
    for (const Cell cell : cells) {
      for (const Cell member : members_of(cell))
        old.push_back(listed ? member : Cell{member.row, merging_->columns[cell.column]});
    }
    Buffer<double> found(old.size());
    source_->pick(old, found);
    auto next = found.begin();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      scores[i] = undefined;
      for (std::size_t left = members_of(cells[i]).size(); left > 0; --left) keep_better(scores[i], *next++);
    }
  }

  std::uint32_t square() const override { return merging_->pairs->listed ? 0 : source_->square(); }

 private:
  void keep_better(double& best, double score) const {
    if (std::isnan(best) || sign_ * score > sign_ * best) best = score;
  }

  /// Old rows that lie close together are read as one block.
  void read_grid(const Tile& tile, Scratch& scratch) const {
    constexpr std::uint32_t widest_gap = 8;
    std::vector<std::pair<std::uint32_t, std::size_t>> rows;  // The old one, and its place in the tile.
    for (std::uint32_t i = 0; i < tile.rows; ++i) {
      for (const Cell member : merging_->members_of(tile.row + i)) rows.emplace_back(member.row, i);
    }
    std::ranges::sort(rows);
    const auto columns = std::span(merging_->columns).subspan(tile.column, tile.columns);
    scratch.inputs.resize(1);
    for (auto first = rows.begin(); first != rows.end();) {
      auto last = first + 1;
      while (last != rows.end() && last->first - last[-1].first <= widest_gap &&
             last->first - first->first < tile.rows + widest_gap)
        ++last;
      const Tile old{first->first, last[-1].first - first->first + 1, columns.front(),
                     columns.back() - columns.front() + 1};
      const Block block = source_->read(old, scratch.inputs[0]);
      for (; first != last; ++first) {
        double* scores = &scratch.wide[first->second * tile.columns];
        for (const auto column : columns)
          keep_better(*scores++, block.at(first->first - old.row, column - old.column));
      }
    }
  }

  std::shared_ptr<const ScoreSource> source_;
  double sign_;
  std::shared_ptr<const Merging> merging_;
};

}  // namespace

std::shared_ptr<const ScoreSource> merged(std::shared_ptr<const ScoreSource> source, double sign,
                                          std::shared_ptr<const Merging> merging) {
  return std::make_shared<MergedSource>(std::move(source), sign, std::move(merging));
}

}  // namespace matchbench
