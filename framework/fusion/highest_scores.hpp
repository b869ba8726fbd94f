// The highest scores in each row of a tile, found without scoring every pair in full.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "protocol/score_source.hpp"

namespace matchbench {

/// One thread's. Similarity = `sign` x score.
class HighestScores {
 public:
  /// Gets a row's similarities: the `depth` highest, in the order of their columns and with no failure.
  using Take = std::function<void(std::size_t row, std::span<double> similarities)>;

  HighestScores(const ScoreSource& source, double sign, std::size_t depth)
      : source_(&source), sign_(sign), depth_(depth), wanted_(depth) {}

  /// It is quickest for about a hundred rows, and if the tile's first columns are a fair sample of all.
  void find(const Tile& tile, const Take& take);
  /// For one row of the source's scores that were picked.
  void find(std::span<const double> scores, const Take& take);

 private:
  /// A row's pairs whose bounds reach `floor`.
  struct Shortlist {
    float floor;
    Buffer<float> bounds;
    Buffer<std::uint32_t> columns;
    /// Those that reach this are scored first.
    float chosen_floor;
    Buffer<std::uint32_t> chosen;
    Buffer<double> scores;
  };

  void find_in_block(const Tile& tile, const Block& block, const Take& take);
  void find_by_bounds(const Tile& tile, const Take& take);
  void make_shortlists(const Tile& tile);
  void score_chosen(const Tile& tile);
  /// Scores those pairs of a row, and tells whether enough of them reach `floor`.
  bool settles(std::uint32_t row, std::span<const std::uint32_t> columns, float floor);

  std::span<const float> similarities(const Block& block, std::size_t row, std::size_t columns);
  /// Of those that reach `floor` or failed. They last until the next call.
  std::span<const std::uint32_t> positions(std::span<const float> similarities, float floor);
  /// Keeps those of `scores` that reach `floor`, and tells whether they are enough.
  bool keep(std::span<const double> scores, double floor);
  std::span<double> highest_kept();

  const ScoreSource* source_;
  double sign_;
  std::size_t depth_;
  std::size_t wanted_;  ///< So many of a row's highest bounds nearly always hold its highest scores.
  Scratch scratch_;
  Buffer<float> narrow_;
  Buffer<std::uint32_t> positions_;
  std::vector<Shortlist> shortlists_;
  Buffer<Cell> cells_;
  Buffer<double> scores_, kept_;
};

}  // namespace matchbench
