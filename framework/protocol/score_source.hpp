// Where a system's scores come from: a file, a matcher, a fusion or raters.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "protocol/pairs.hpp"

namespace matchbench {

/// A rectangle of cells.
struct Tile {
  std::uint32_t row = 0, rows = 0, column = 0, columns = 0;
  std::size_t size() const { return std::size_t{rows} * columns; }
};

/// A tile's scores, row by row. At least one pointer is set; `wide`, if set, holds the exact scores.
struct Block {
  const float* narrow = nullptr;
  const double* wide = nullptr;
  std::size_t stride = 0;  ///< Scores from one row to the next.

  double at(std::size_t row, std::size_t column) const {
    return wide != nullptr ? wide[row * stride + column] : narrow[row * stride + column];
  }
};

/// Room that one thread lends to one source. A block may point into it.
struct Scratch {
  Buffer<float> narrow;
  Buffer<double> wide;
  std::vector<Scratch> inputs;  ///< For a source that reads other sources.
};

struct ScoredCell {
  double score;
  Cell cell;
};

/// The similarities at which a screen accepts a tile's cells.
struct Floors {
  double sign;  ///< Similarity = sign x score.
  double all;
  /// If not empty, a cell is also accepted at the floor of its row, and at that of its column.
  std::span<const double> rows, columns;
};

/// The scores of one system over one `Pairs`, in its own units, with NaN for every kind of failure.
/// All calls may come from many threads at once, and a cell gives the same bits however it is read.
/// Cells that are not pairs may hold anything.
class ScoreSource {
 public:
  virtual ~ScoreSource() = default;

  virtual Block read(const Tile& tile, Scratch& scratch) const = 0;
  virtual void pick(std::span<const Cell> cells, std::span<double> scores) const = 0;

  /// The sources that this one combines cell by cell, so that a pass reads each of them once a tile.
  virtual std::vector<const ScoreSource*> inputs() const { return {}; }
  /// `read`, for a caller that has read the tile of each of `inputs`.
  virtual Block combine(const Tile& tile, std::span<const Block> /*blocks*/, Scratch& scratch) const {
    return read(tile, scratch);
  }

  /// The side of the aligned squares in which a grid is best read; 0 if long rows are best.
  virtual std::uint32_t square() const { return 0; }

  /// Whether `read_above` is there for similarities of this sign, and faster than `read`.
  virtual bool screens(double /*sign*/) const { return false; }
  /// Appends, once each, at least the tile's cells that failed or are accepted at `floors`.
  virtual void read_above(const Tile& /*tile*/, const Floors& /*floors*/,
                          std::vector<ScoredCell>& /*hits*/) const {}
  /// Like `read`, but a score that did not fail may be given as more alike than it is, if that is faster.
  virtual Block read_bounds(const Tile& tile, double /*sign*/, Scratch& scratch) const {
    return read(tile, scratch);
  }
};

/// `source.pick`, in parallel, as similarities.
Buffer<double> pick_similarities(const ScoreSource& source, double sign, std::span<const Cell> cells);
void pick_similarities(const ScoreSource& source, double sign, std::span<const Cell> cells,
                       std::span<double> scores);

}  // namespace matchbench
