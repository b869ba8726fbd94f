#include "embeddings/source.hpp"

#include <tbb/collaborative_call_once.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "embeddings/score_kernels.hpp"
#include "embeddings/sketch_kernels.hpp"

namespace matchbench::embeddings {
namespace {

class ListSource : public ScoreSource {
 public:
  explicit ListSource(Buffer<double> scores) : scores_(std::move(scores)) {}

  Block read(const Tile& tile, Scratch& /*scratch*/) const override {
    return {.wide = scores_.data() + tile.column, .stride = tile.columns};
  }
  void pick(std::span<const Cell> cells, std::span<double> scores) const override {
    std::ranges::transform(cells, scores.begin(), [&](Cell cell) { return scores_[cell.column]; });
  }

 private:
  Buffer<double> scores_;
};

Sketches sketches_of(const Layout& layout, const Side& side) {
  Sketches sketches = blank_sketches(layout, side.size());
  tbb::parallel_for(std::size_t{0}, sketches.lengths.size() / group_size,
                    [&](std::size_t group) { sketch_group(layout, side, group, sketches); });
  return sketches;
}

std::uint32_t rounded_up(std::uint32_t count, std::uint32_t step) { return (count + step - 1) / step * step; }

/// The least rectangle around `tile` that is made of whole groups and steps.
Tile covering(const Tile& tile) {
  const std::uint32_t row = tile.row / group_size * group_size;
  const std::uint32_t column = tile.column / group_size * group_size;
  return {row, rounded_up(tile.row + tile.rows - row, group_size), column,
          rounded_up(tile.column + tile.columns - column, widest_step)};
}

class GridSource : public ScoreSource {
 public:
  GridSource(std::shared_ptr<const Embeddings> embeddings, const Pairs& pairs, bool sketches)
      : embeddings_(std::move(embeddings)),
        layout_(embeddings_->layout()),
        probes_(embeddings_->side(pairs.probes->rows)),
        references_(embeddings_->side(pairs.references->rows)),
        one_set_(pairs.one_set),
        sketches_(sketches && embeddings_->fits_floats() && can_sketch()) {}

  /// A multiple of every kernel's steps.
  std::uint32_t square() const override { return 960; }

  Block read(const Tile& tile, Scratch& scratch) const override {
    scratch.wide.resize(tile.size());
    // In strips, which pass over most of what lies below the diagonal.
    const std::uint32_t strip = one_set_ && tile.row + tile.rows > tile.column ? 192 : tile.columns;
    for (std::uint32_t first = 0; first < tile.columns; first += strip) {
      const std::uint32_t columns = std::min(strip, tile.columns - first);
      const std::uint32_t end = std::max(tile.column + first + columns, tile.row);
      const std::uint32_t rows = one_set_ ? std::min(tile.rows, end - tile.row) : tile.rows;
      score_block(layout_, std::span(probes_).subspan(tile.row, rows),
                  std::span(references_).subspan(tile.column + first, columns), &scratch.wide[first],
                  tile.columns);
      for (std::size_t row = rows; row < tile.rows; ++row)
        std::fill_n(&scratch.wide[row * tile.columns + first], columns, 0);
    }
    return {.wide = scratch.wide.data(), .stride = tile.columns};
  }

  void pick(std::span<const Cell> cells, std::span<double> scores) const override {
    score_cells(layout_, probes_, references_, cells, scores.data());
  }

  bool screens(double sign) const override {
    return sketches_ && (sign < 0) == (layout_.measure == Measure::euclidean);
  }

  void read_above(const Tile& tile, const Floors& floors, std::vector<ScoredCell>& hits) const override {
    const Sketches& references = sketched_references();
    const Tile cover = covering(tile);
    const auto row_floors = bound_floors(floors.all, floors.rows, tile.row - cover.row, cover.rows);
    const auto column_floors =
        bound_floors(floors.all, floors.columns, tile.column - cover.column, cover.columns);
    std::vector<Cell> cells;
    for_each_strip(cover, references, [&](const Tile& strip) {
      find_reaching(probe_sketches_, references, strip, &row_floors[strip.row - cover.row],
                    &column_floors[strip.column - cover.column], cells);
    });
    std::erase_if(cells, [&](Cell cell) {
      return cell.row - tile.row >= tile.rows || cell.column - tile.column >= tile.columns ||
             (one_set_ && cell.row >= cell.column);
    });
    std::vector<double> scores(cells.size());
    pick(cells, scores);
    for (std::size_t i = 0; i < cells.size(); ++i) hits.push_back({scores[i], cells[i]});
  }

  Block read_bounds(const Tile& tile, double sign, Scratch& scratch) const override {
    if (!screens(sign) || layout_.measure == Measure::euclidean) return read(tile, scratch);
    const Sketches& references = sketched_references();
    const Tile cover = covering(tile);
    scratch.narrow.resize(cover.size());
    // What lies below the diagonal is passed over.
    if (one_set_ && cover.row + cover.rows > cover.column) std::ranges::fill(scratch.narrow, 0);
    const auto place = [&](const Tile& part) {
      return &scratch.narrow[std::size_t{part.row - cover.row} * cover.columns + part.column - cover.column];
    };
    for_each_strip(cover, references, [&](const Tile& strip) {
      write_bounds(probe_sketches_, references, strip, place(strip), cover.columns);
    });
    return {.narrow = place(tile), .stride = cover.columns};
  }

 private:
  /// Sketches both sides, if that is not done yet.
  const Sketches& sketched_references() const {
    tbb::collaborative_call_once(sketched_, [&] {
      probe_sketches_ = sketches_of(layout_, probes_);
      if (!one_set_) reference_sketches_ = sketches_of(layout_, references_);
    });
    return one_set_ ? probe_sketches_ : reference_sketches_;
  }

  /// Visits `cover` a group of probes at a time, against as many references as stay in the cache.
  template <class Visit>
  void for_each_strip(const Tile& cover, const Sketches& references, const Visit& visit) const {
    constexpr std::size_t cached_words = 128U << 10U;
    const auto groups = static_cast<std::uint32_t>(cached_words / references.group_words);
    const std::uint32_t strips = cover.columns / std::max(groups * group_size, 1U) + 1;
    const std::uint32_t width = rounded_up(std::max(cover.columns / strips, 1U), widest_step);
    for (std::uint32_t first = cover.column; first < cover.column + cover.columns; first += width) {
      const std::uint32_t end = std::min(first + width, cover.column + cover.columns);
      for (std::uint32_t row = cover.row; row < cover.row + cover.rows; row += group_size) {
        const std::uint32_t from =
            one_set_ && row > first ? first + (row - first) / widest_step * widest_step : first;
        if (from < end) visit(Tile{row, group_size, from, end - from});
      }
    }
  }

  /// What the bounds of `count` rows or columns must reach, of which `own` starts at `first`.
  std::vector<float> bound_floors(double all, std::span<const double> own, std::size_t first,
                                  std::size_t count) const {
    const auto bound = [&](double similarity) {
      const double floor =
          layout_.measure == Measure::euclidean ? similarity * std::abs(similarity) / 2 : similarity;
      return std::nextafter(static_cast<float>(floor), -std::numeric_limits<float>::infinity());
    };
    std::vector<float> floors(count, bound(all));
    for (const double floor : own) floors[first++] = bound(std::min(floor, all));
    return floors;
  }

  std::shared_ptr<const Embeddings> embeddings_;
  Layout layout_;
  Side probes_, references_;
  bool one_set_, sketches_;
  /// Made when they are first needed.
  mutable tbb::collaborative_once_flag sketched_;
  mutable Sketches probe_sketches_, reference_sketches_;
};

}  // namespace

std::shared_ptr<const ScoreSource> source_of(std::shared_ptr<const Embeddings> embeddings, const Pairs& pairs,
                                             bool sketches) {
  if (!pairs.listed) return std::make_shared<GridSource>(std::move(embeddings), pairs, sketches);
  return std::make_shared<ListSource>(score_list(embeddings->layout(), embeddings->side(pairs.probes->rows),
                                                 embeddings->side(pairs.references->rows), pairs));
}

}  // namespace matchbench::embeddings
