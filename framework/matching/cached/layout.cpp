// Where a pair's score is in the cache: in this run's tiles, or in an earlier run's.
#include <algorithm>
#include <bit>
#include <cmath>

#include "matching/cached/tiles.hpp"

namespace matchbench::matching {
namespace {

constexpr std::uint32_t not_in_layout = UINT32_MAX;

std::vector<Hash> side_hashes(const TemplateTable& table, const Samples& side, std::uint32_t role) {
  std::vector<Hash> hashes;
  for (const auto row : side.rows) hashes.push_back(hash_of(table.usable({role, row})));
  return hashes;
}

std::vector<std::uint32_t> earlier_positions(const std::vector<Hash>& now, const std::vector<Hash>& earlier) {
  std::map<Hash, std::uint32_t> positions{{Hash{}, not_in_layout}};
  for (std::uint32_t i = 0; i < earlier.size(); ++i) positions.try_emplace(earlier[i], i);
  std::vector<std::uint32_t> found;
  found.reserve(now.size());
  for (const Hash hash : now) found.push_back(positions.try_emplace(hash, not_in_layout).first->second);
  return found;
}

/// Indexes into `positions`, by the band of earlier tiles that they lie in.
std::map<std::uint32_t, std::vector<std::uint32_t>> by_earlier_band(std::span<const std::uint32_t> positions,
                                                                    std::uint32_t side) {
  std::map<std::uint32_t, std::vector<std::uint32_t>> bands;
  for (std::uint32_t i = 0; i < positions.size(); ++i) {
    if (positions[i] != not_in_layout) bands[positions[i] / side * side].push_back(i);
  }
  return bands;
}

/// Empty if they are not in the cache.
std::vector<double> earlier_tile(const Shelves& shelves, const GridLayout& layout, const Tile& tile) {
  const Hash key = tile_key(layout, tile);
  const auto entry = shelves.cache.get(tile_shelf(shelves, key), key);
  return entry ? TileEntry::from(*entry).scores : std::vector<double>();
}

}  // namespace

// Some hundreds of tiles spread well over workers and shards. The cap of 2 MiB bounds what a kill loses.
TileLayout::TileLayout(std::uint32_t rows, std::uint32_t columns, bool listed)
    : rows_(rows), columns_(columns) {
  const auto mean_side = static_cast<std::uint32_t>(std::sqrt(static_cast<double>(rows_) * columns_));
  side_ = listed ? std::clamp(std::bit_floor(columns_ / 256), 256U, 16384U)
                 : std::clamp(std::bit_floor(mean_side / 16), 32U, 512U);
  down_ = (std::size_t{rows_} + side_ - 1) / side_;
  across_ = (std::size_t{columns_} + side_ - 1) / side_;
}

Tile TileLayout::tile(std::size_t index) const {
  const auto row = static_cast<std::uint32_t>(index / across_ * side_);
  const auto column = static_cast<std::uint32_t>(index % across_ * side_);
  return {row, std::min(side_, rows_ - row), column, std::min(side_, columns_ - column)};
}

Hash tile_key(std::span<const Hash> probes, std::span<const Hash> references, bool listed, bool triangle) {
  return Key()
      .add(bytes_of(probes))
      .add(bytes_of(references))
      .add(Hash{listed ? 1U : 0U, triangle ? 1U : 0U})
      .hash();
}

Hash tile_key(const GridLayout& layout, const Tile& tile) {
  return tile_key(std::span(layout.probes).subspan(tile.row, tile.rows),
                  std::span(layout.references).subspan(tile.column, tile.columns), false,
                  layout.one_set && tile.row == tile.column);
}

std::string tile_shelf(const Shelves& shelves, Hash key) {
  return shelves.scores + '/' + key.hex().substr(0, 1);
}

EarlierScores::EarlierScores(const Shelves& shelves, const TemplateTable& table, const Pairs& pairs)
    : shelves_(shelves) {
  if (pairs.listed) return;
  layout_ = {pairs.one_set, side_hashes(table, *pairs.probes, MB_ROLE_PROBE),
             side_hashes(table, *pairs.references, MB_ROLE_REFERENCE)};
  packed_ = layout_.bytes();
}

void EarlierScores::remember() const {
  if (!packed_.empty()) shelves_.cache.keep(shelves_.scores + "/layouts", packed_);
}

/// Keeps the few that share the most pairs with this grid: the best alone may be of a run that was stopped.
void EarlierScores::find_earlier() {
  constexpr std::size_t most_kept = 4;
  const std::string shelf = shelves_.scores + "/layouts";
  const Hash own = hash_bytes(packed_);
  for (const Hash key : shelves_.cache.keys(shelf)) {
    const auto entry = key != own ? shelves_.cache.get(shelf, key) : std::nullopt;
    if (!entry) continue;
    Earlier found{GridLayout::from(*entry)};
    found.rows = earlier_positions(layout_.probes, found.layout.probes);
    found.columns = earlier_positions(layout_.references, found.layout.references);
    found.shared = (found.rows.size() - std::ranges::count(found.rows, not_in_layout)) *
                   (found.columns.size() - std::ranges::count(found.columns, not_in_layout));
    earlier_.push_back(std::move(found));
    std::ranges::sort(earlier_, std::greater{}, &Earlier::shared);
    if (earlier_.size() > most_kept) earlier_.pop_back();
  }
}

void EarlierScores::fill(const Tile& tile, std::span<double> scores) {
  if (packed_.empty()) return;
  std::call_once(searched_, [&] { find_earlier(); });
  for (const Earlier& earlier : earlier_) fill_from(earlier, tile, scores);
}

void EarlierScores::fill_from(const Earlier& earlier, const Tile& tile, std::span<double> scores) const {
  // After a shuffle, a tile's pairs lie thinly in all earlier tiles, and reading costs more than scoring.
  constexpr std::size_t most_read_for_a_score = 1024;
  const TileLayout tiling(earlier.layout);
  const auto rows = std::span(earlier.rows).subspan(tile.row, tile.rows);
  const auto columns = std::span(earlier.columns).subspan(tile.column, tile.columns);
  const auto column_bands = by_earlier_band(columns, tiling.side());
  const bool scattered = column_bands.size() > 4;
  for (const auto& [top, down] : by_earlier_band(rows, tiling.side())) {
    for (const auto& [left, across] : column_bands) {
      const Tile stored = tiling.tile(tiling.index_of({top, left}));
      if (scattered && down.size() * across.size() * most_read_for_a_score < stored.size()) continue;
      const auto known = earlier_tile(shelves_, earlier.layout, stored);
      if (known.empty()) continue;
      for (const std::size_t i : down) {
        for (const std::size_t j : across) {
          double& score = scores[i * tile.columns + j];
          if (std::isnan(score))
            score = known[std::size_t{rows[i] - top} * stored.columns + columns[j] - left];
        }
      }
    }
  }
}

}  // namespace matchbench::matching
