// A matcher's scores as tiles in the cache. A tile is keyed by its templates, so by no id, subject or label.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "matching/cached/work.hpp"

namespace matchbench::matching {

/// The cached squares of a grid, or runs of a list. Their size depends on the number of pairs alone.
class TileLayout {
 public:
  TileLayout(std::uint32_t rows, std::uint32_t columns, bool listed);
  explicit TileLayout(const Pairs& pairs) : TileLayout(pairs.rows(), pairs.columns(), pairs.listed) {}
  explicit TileLayout(const GridLayout& grid)
      : TileLayout(static_cast<std::uint32_t>(grid.probes.size()),
                   static_cast<std::uint32_t>(grid.references.size()), false) {}

  std::uint32_t side() const { return side_; }
  std::size_t count() const { return down_ * across_; }
  std::size_t index_of(Cell cell) const { return cell.row / side_ * across_ + cell.column / side_; }
  Tile tile(std::size_t index) const;

 private:
  std::uint32_t rows_, columns_, side_;
  std::size_t down_, across_;
};

/// From the hashes of a tile's templates, with zero for an unusable one. A `triangle` is on the diagonal of
/// one set against itself.
Hash tile_key(std::span<const Hash> probes, std::span<const Hash> references, bool listed, bool triangle);
Hash tile_key(const GridLayout& layout, const Tile& tile);
std::string tile_shelf(const Shelves& shelves, Hash key);

/// Finds a grid's scores in the tiles of earlier grids, where the same pairs stood in other places.
class EarlierScores {
 public:
  EarlierScores(const Shelves& shelves, const TemplateTable& table, const Pairs& pairs);

  /// Lets later runs find this grid's tiles.
  void remember() const;
  /// Puts what it finds in place of the NaNs among a tile's `scores`. Many threads may call it.
  void fill(const Tile& tile, std::span<double> scores);

 private:
  struct Earlier {
    GridLayout layout;
    std::vector<std::uint32_t> rows, columns;  ///< Where each of this grid's stood.
    std::uint64_t shared = 0;
  };

  void find_earlier();
  void fill_from(const Earlier& earlier, const Tile& tile, std::span<double> scores) const;

  const Shelves& shelves_;
  GridLayout layout_;  ///< Empty for a list.
  std::string packed_;
  std::vector<Earlier> earlier_;
  std::once_flag searched_;
};

/// A tile's file, which starts with `digest` and then holds its scores as a packed array.
struct StoredTile {
  std::string path;  ///< Empty if it holds no pair of usable templates.
  Hash digest;
};

/// Scores the shard's tiles that are not in the cache. The result has a place for every tile.
std::vector<StoredTile> score_tiles(Work& work, const Pairs& pairs, Shard shard);

struct CachedShare {
  std::uint64_t cached = 0, pairs = 0;  ///< Of usable templates.
  std::uint64_t bytes = 0;              ///< Of the tiles still to be written.
};

CachedShare cached_share(const Shelves& shelves, const TemplateTable& table, const Pairs& pairs);
/// Of all of the tiles.
std::uint64_t tile_bytes(const Pairs& pairs);

std::shared_ptr<const ScoreSource> stored_source(const Pairs& pairs, std::vector<StoredTile> tiles);

}  // namespace matchbench::matching
