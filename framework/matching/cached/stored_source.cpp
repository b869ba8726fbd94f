// Scores read from cached tiles, which were checked when they were gathered. Nothing is held in memory.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <system_error>

#include "matching/cached/tiles.hpp"

namespace matchbench::matching {
namespace {

class TileFile {
 public:
  explicit TileFile(const StoredTile& stored) : path_(stored.path) {
    if (path_.empty()) return;
    try {
      file_.emplace(path_);
    } catch (const std::system_error&) {
      throw changed();
    }
    if (file_->read(0, sizeof(Hash)) != bytes_of(std::span(&stored.digest, 1))) throw changed();
  }

  void read(std::size_t place, std::span<double> scores) const {
    constexpr std::size_t start = sizeof(Hash) + sizeof(std::uint64_t);
    const std::span room(reinterpret_cast<char*>(scores.data()), scores.size_bytes());
    if (!file_) {
      std::ranges::fill(scores, undefined);
    } else if (file_->read_into(start + place * sizeof(double), room) != room.size()) {
      throw changed();
    }
  }

 private:
  std::runtime_error changed() const {
    return std::runtime_error(fmt::format(
        "the cache entry `{}` was removed or changed during the run\n  help: run it again", path_));
  }

  std::string path_;
  std::optional<InputHandle> file_;
};

class StoredSource : public ScoreSource {
 public:
  StoredSource(const Pairs& pairs, std::vector<StoredTile> tiles)
      : tiling_(pairs), listed_(pairs.listed), tiles_(std::move(tiles)) {}

  Block read(const Tile& tile, Scratch& scratch) const override {
    if (scratch.wide.size() < tile.size()) scratch.wide.resize(tile.size());
    const std::uint32_t side = tiling_.side();
    for (std::size_t row = tile.row; row < tile.row + tile.rows; row += side - row % side) {
      for (std::size_t column = tile.column; column < tile.column + tile.columns;
           column += side - column % side) {
        copy_overlap({static_cast<std::uint32_t>(row), static_cast<std::uint32_t>(column)}, tile,
                     scratch.wide);
      }
    }
    return {nullptr, scratch.wide.data(), tile.columns};
  }

  void pick(std::span<const Cell> cells, std::span<double> scores) const override {
    std::vector<std::size_t> order(cells.size());
    std::iota(order.begin(), order.end(), 0);
    const auto tile_of = [&](std::size_t i) { return tiling_.index_of(cells[i]); };
    std::ranges::sort(order, {}, tile_of);
    for (auto first = order.begin(); first != order.end();) {
      const auto last = std::ranges::upper_bound(first, order.end(), tile_of(*first), {}, tile_of);
      pick_in_tile(tile_of(*first), {first, last}, cells, scores);
      first = last;
    }
  }

  std::uint32_t square() const override { return listed_ ? 0 : tiling_.side(); }

 private:
  static std::size_t place_in(const Tile& tile, Cell cell) {
    return std::size_t{cell.row - tile.row} * tile.columns + (cell.column - tile.column);
  }

  /// Copies the part of `wanted` that starts at `corner` and lies in one stored tile.
  void copy_overlap(Cell corner, const Tile& wanted, std::span<double> scores) const {
    const std::size_t index = tiling_.index_of(corner);
    const Tile stored = tiling_.tile(index);
    const std::size_t rows = std::min(stored.row + stored.rows, wanted.row + wanted.rows) - corner.row;
    const std::size_t columns =
        std::min(stored.column + stored.columns, wanted.column + wanted.columns) - corner.column;
    Buffer<double> stretch((rows - 1) * stored.columns + columns);
    TileFile(tiles_[index]).read(place_in(stored, corner), stretch);
    for (std::size_t i = 0; i < rows; ++i) {
      std::copy_n(&stretch[i * stored.columns], columns,
                  &scores[place_in(wanted, corner) + i * wanted.columns]);
    }
  }

  void pick_in_tile(std::size_t index, std::span<const std::size_t> chosen, std::span<const Cell> cells,
                    std::span<double> scores) const {
    constexpr std::size_t scores_in_a_page = 512;
    const Tile stored = tiling_.tile(index);
    const TileFile file(tiles_[index]);
    if (chosen.size() * scores_in_a_page < stored.size()) {
      for (const auto i : chosen) file.read(place_in(stored, cells[i]), scores.subspan(i, 1));
      return;
    }
    Buffer<double> whole(stored.size());
    file.read(0, whole);
    for (const auto i : chosen) scores[i] = whole[place_in(stored, cells[i])];
  }

  TileLayout tiling_;
  bool listed_;
  std::vector<StoredTile> tiles_;
};

}  // namespace

std::shared_ptr<const ScoreSource> stored_source(const Pairs& pairs, std::vector<StoredTile> tiles) {
  return std::make_shared<StoredSource>(pairs, std::move(tiles));
}

}  // namespace matchbench::matching
