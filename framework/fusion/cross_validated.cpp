#include "fusion/cross_validated.hpp"

#include <algorithm>

namespace matchbench {
namespace {

class CrossValidatedSource : public ScoreSource {
 public:
  using Sources = std::vector<std::shared_ptr<const ScoreSource>>;

  CrossValidatedSource(std::shared_ptr<const Roster> roster, Sources fits, Sources inputs)
      : roster_(std::move(roster)), fits_(std::move(fits)), inputs_(std::move(inputs)) {}

  std::vector<const ScoreSource*> inputs() const override {
    std::vector<const ScoreSource*> sources;
    for (const auto& input : inputs_) sources.push_back(input.get());
    return sources;
  }

  Block read(const Tile& tile, Scratch& scratch) const override {
    scratch.inputs.resize(inputs_.size() + 1);
    std::vector<Block> blocks;
    for (std::size_t i = 0; i < inputs_.size(); ++i)
      blocks.push_back(inputs_[i]->read(tile, scratch.inputs[i]));
    return combine(tile, blocks, scratch);
  }

  /// A row of a grid is in one fold, and a stretch of a list in all of them.
  Block combine(const Tile& tile, std::span<const Block> blocks, Scratch& scratch) const override {
    scratch.inputs.resize(inputs_.size() + 1);
    scratch.wide.resize(tile.size());
    if (roster_->pairs().listed) {
      std::vector<std::uint32_t> folds(tile.columns);
      for (std::uint32_t i = 0; i < tile.columns; ++i) folds[i] = roster_->fold_of({0, tile.column + i});
      for (std::uint32_t fold = 0; fold < fits_.size(); ++fold) {
        const Block fused = fits_[fold]->combine(tile, blocks, scratch.inputs.back());
        for (std::size_t i = 0; i < folds.size(); ++i) {
          if (folds[i] == fold) scratch.wide[i] = fused.wide[i];
        }
      }
      return {.wide = scratch.wide.data(), .stride = tile.columns};
    }
    std::vector<Block> rows(blocks.begin(), blocks.end());
    for (std::uint32_t row = 0; row < tile.rows; ++row) {
      const Tile line{tile.row + row, 1, tile.column, tile.columns};
      const Block fused = fits_[roster_->fold_of({line.row, 0})]->combine(line, rows, scratch.inputs.back());
      std::copy_n(fused.wide, tile.columns, &scratch.wide[std::size_t{row} * tile.columns]);
      for (Block& block : std::span(rows).first(row + 1 < tile.rows ? rows.size() : 0)) {
        if (block.wide != nullptr) block.wide += block.stride;
        if (block.narrow != nullptr) block.narrow += block.stride;
      }
    }
    return {.wide = scratch.wide.data(), .stride = tile.columns};
  }

  void pick(std::span<const Cell> cells, std::span<double> scores) const override {
    std::vector<std::vector<std::size_t>> places(fits_.size());
    for (std::size_t i = 0; i < cells.size(); ++i) places[roster_->fold_of(cells[i])].push_back(i);
    for (std::size_t fold = 0; fold < fits_.size(); ++fold) {
      std::vector<Cell> own;
      for (const std::size_t place : places[fold]) own.push_back(cells[place]);
      Buffer<double> fused(own.size());
      fits_[fold]->pick(own, fused);
      for (std::size_t i = 0; i < own.size(); ++i) scores[places[fold][i]] = fused[i];
    }
  }

  std::uint32_t square() const override { return fits_.front()->square(); }

 private:
  std::shared_ptr<const Roster> roster_;
  Sources fits_, inputs_;
};

}  // namespace

std::shared_ptr<const ScoreSource> cross_validated(std::shared_ptr<const Roster> roster,
                                                   std::vector<std::shared_ptr<const ScoreSource>> fits,
                                                   std::vector<std::shared_ptr<const ScoreSource>> inputs) {
  return std::make_shared<CrossValidatedSource>(std::move(roster), std::move(fits), std::move(inputs));
}

}  // namespace matchbench
