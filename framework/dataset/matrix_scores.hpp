// Stored matrices as sources of scores.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/content_hash.hpp"
#include "matchbench/npy.hpp"
#include "protocol/score_source.hpp"

namespace matchbench {

/// Scores in memory or in a mapped file. Native floats and doubles are handed out without a copy.
class MatrixScores final : public ScoreSource {
 public:
  /// `matrix` lies in what `owner` keeps alive. `hash`, if there is one, is told of what is read.
  MatrixScores(std::shared_ptr<const void> owner, std::shared_ptr<FileHash> hash, const mb::Matrix& matrix,
               std::vector<double> failures);
  MatrixScores(Buffer<double> scores, std::size_t rows);

  /// From now on, column i is the stored column `columns[i]`.
  void reorder(std::vector<std::uint32_t> columns) { order_ = std::move(columns); }
  const mb::Matrix& matrix() const { return matrix_; }

  Block read(const Tile& tile, Scratch& scratch) const override;
  void pick(std::span<const Cell> cells, std::span<double> scores) const override;
  void read_row(std::size_t row, std::size_t column, std::span<double> scores) const;

 private:
  template <class Real>
  void convert(std::size_t row, std::size_t column, std::span<Real> scores) const;
  template <class Real>
  const Real* tile_as(const Tile& tile, Buffer<Real>& room, std::size_t& stride) const;

  std::shared_ptr<const void> owner_;  ///< The numbers are in one of these two.
  Buffer<double> owned_;
  std::shared_ptr<FileHash> hash_;
  mb::Matrix matrix_;
  std::vector<double> failures_;
  std::vector<std::uint32_t> order_;
};

/// One list of scores followed by another, each left where it is. Both have one row.
std::shared_ptr<const ScoreSource> chained(std::shared_ptr<const MatrixScores> first,
                                           std::shared_ptr<const MatrixScores> second);

struct Grid {
  std::string file;
  std::shared_ptr<const Pairs> pairs;
  std::vector<std::uint32_t> twins;  ///< See `twins_of`.
  std::shared_ptr<MatrixScores> scores;
  std::optional<bool> distance;
  bool by_position = false;  ///< Its rows and columns met their samples by order alone.
};

}  // namespace matchbench
