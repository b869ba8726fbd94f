#include "dataset/matrix_scores.hpp"

#include <algorithm>
#include <limits>

namespace matchbench {
namespace {

class ChainedScores final : public ScoreSource {
 public:
  ChainedScores(std::shared_ptr<const MatrixScores> first, std::shared_ptr<const MatrixScores> second)
      : first_(std::move(first)),
        second_(std::move(second)),
        joint_(static_cast<std::uint32_t>(first_->matrix().columns)) {}

  Block read(const Tile& tile, Scratch& scratch) const override {
    if (tile.column + tile.columns <= joint_) return first_->read(tile, scratch);
    if (tile.column >= joint_) return second_->read({0, 1, tile.column - joint_, tile.columns}, scratch);
    scratch.wide.resize(tile.columns);
    first_->read_row(0, tile.column, std::span(scratch.wide).first(joint_ - tile.column));
    second_->read_row(0, 0, std::span(scratch.wide).subspan(joint_ - tile.column));
    return {.wide = scratch.wide.data(), .stride = tile.columns};
  }

  void pick(std::span<const Cell> cells, std::span<double> scores) const override {
    const auto in_first = [&](Cell cell) { return cell.column < joint_; };
    if (std::ranges::all_of(cells, in_first)) return first_->pick(cells, scores);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const Cell own{0, cells[i].column - (in_first(cells[i]) ? 0 : joint_)};
      (in_first(cells[i]) ? first_ : second_)->pick({&own, 1}, scores.subspan(i, 1));
    }
  }

 private:
  std::shared_ptr<const MatrixScores> first_, second_;
  std::uint32_t joint_;
};

}  // namespace

MatrixScores::MatrixScores(std::shared_ptr<const void> owner, std::shared_ptr<FileHash> hash,
                           const mb::Matrix& matrix, std::vector<double> failures)
    : owner_(std::move(owner)), hash_(std::move(hash)), matrix_(matrix), failures_(std::move(failures)) {
  // A marker such as -0.1 was rounded when it was stored.
  if (matrix.kind != 'f' || matrix.width != sizeof(float)) return;
  for (double& marker : failures_) marker = static_cast<float>(marker);
}

MatrixScores::MatrixScores(Buffer<double> scores, std::size_t rows)
    : owned_(std::move(scores)),
      matrix_{.data = reinterpret_cast<const char*>(owned_.data()),
              .rows = rows,
              .columns = owned_.size() / rows,
              .width = sizeof(double)} {}

template <class Real>
void MatrixScores::convert(std::size_t row, std::size_t column, std::span<Real> scores) const {
  const Real* stored = matrix_.direct<Real>();
  if (stored != nullptr) stored += row * matrix_.columns;
  if (!order_.empty()) {
    for (Real& score : scores)
      score =
          stored != nullptr ? stored[order_[column++]] : static_cast<Real>(matrix_.at(row, order_[column++]));
  } else if (stored != nullptr) {
    std::copy_n(stored + column, scores.size(), scores.begin());
  } else {
    matrix_.read(row, column, scores.size(), scores.data());
  }
  for (const double marker : failures_) {
    for (Real& score : scores) score = score == marker ? std::numeric_limits<Real>::quiet_NaN() : score;
  }
}

template <class Real>
const Real* MatrixScores::tile_as(const Tile& tile, Buffer<Real>& room, std::size_t& stride) const {
  const Real* stored = matrix_.direct<Real>();
  const bool as_stored = stored != nullptr && failures_.empty() && order_.empty();
  stride = as_stored ? matrix_.columns : tile.columns;
  if (as_stored) return stored + tile.row * stride + tile.column;
  if (room.size() < tile.size()) room.resize(tile.size());
  for (std::size_t row = 0; row < tile.rows; ++row)
    convert(tile.row + row, tile.column, std::span(room).subspan(row * stride, stride));
  return room.data();
}

Block MatrixScores::read(const Tile& tile, Scratch& scratch) const {
  // Long stretches are hashed now, while they are fetched anyway.
  const std::size_t bytes = tile.columns * matrix_.width;
  if (hash_ && !matrix_.column_major && (tile.columns == matrix_.columns || 2 * bytes >= hash_chunk)) {
    for (std::size_t row = tile.row; row < tile.row + tile.rows; ++row)
      hash_->touch({matrix_.data + (row * matrix_.columns + tile.column) * matrix_.width, bytes});
  }
  Block block;
  if (matrix_.width <= (matrix_.kind == 'f' ? 4 : 2))
    block.narrow = tile_as(tile, scratch.narrow, block.stride);
  else
    block.wide = tile_as(tile, scratch.wide, block.stride);
  return block;
}

void MatrixScores::pick(std::span<const Cell> cells, std::span<double> scores) const {
  const auto gather = [&](const auto* stored) {
    std::ranges::transform(cells, scores.begin(),
                           [&](Cell cell) { return stored[cell.row * matrix_.columns + cell.column]; });
  };
  const bool as_stored = failures_.empty() && order_.empty();
  if (const auto* narrow = matrix_.direct<float>(); narrow != nullptr && as_stored) return gather(narrow);
  if (const auto* wide = matrix_.direct<double>(); wide != nullptr && as_stored) return gather(wide);
  for (std::size_t i = 0; i < cells.size(); ++i)
    read_row(cells[i].row, cells[i].column, scores.subspan(i, 1));
}

void MatrixScores::read_row(std::size_t row, std::size_t column, std::span<double> scores) const {
  convert(row, column, scores);
}

std::shared_ptr<const ScoreSource> chained(std::shared_ptr<const MatrixScores> first,
                                           std::shared_ptr<const MatrixScores> second) {
  return std::make_shared<ChainedScores>(std::move(first), std::move(second));
}

}  // namespace matchbench
