// Scoring tiles into the cache. A tile is keyed by its templates, so by no id, subject or label.
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/progress.hpp"
#include "run/matching_work.hpp"
#include "store/packing.hpp"

namespace matchbench::matching {
namespace {

/// The pairs of one tile that have usable templates.
class TilePairs {
 public:
  TilePairs(const TemplateTable& table, const Pairs& pairs, const Tile& tile) : pairs_(pairs), tile_(tile) {
    triangle_ = pairs.one_set && !pairs.listed && tile.row == tile.column;
    if (pairs.one_set && !pairs.listed && tile.row > tile.column) return;
    for (std::uint32_t i = 0; i < (pairs.listed ? tile.columns : tile.rows); ++i) {
      const Cell cell = pairs.listed ? Cell{0, tile.column + i} : Cell{tile.row + i, tile.column};
      probes_.push_back(table.usable({MB_ROLE_PROBE, rows_of(cell).row}));
    }
    for (std::uint32_t j = 0; j < tile.columns; ++j) {
      references_.push_back(table.usable({MB_ROLE_REFERENCE, rows_of({tile.row, tile.column + j}).column}));
    }
  }

  /// Places in the tile, row by row, in the order of `batch()`.
  std::vector<std::uint32_t> places() const {
    std::vector<std::uint32_t> found;
    for (std::uint32_t i = 0; i < tile_.rows && !probes_.empty(); ++i) {
      for (std::uint32_t j = triangle_ ? i + 1 : 0; j < tile_.columns; ++j) {
        if (probe(i, j) != nullptr && references_[j] != nullptr) found.push_back(i * tile_.columns + j);
      }
    }
    return found;
  }

  PairBatch batch(const std::vector<std::uint32_t>& places) const {
    PairBatch batch{.paired = pairs_.listed || triangle_};
    std::unordered_map<const Template*, std::uint32_t> positions;
    const auto add = [&](std::vector<std::uint32_t>& side, const Template* used) {
      if (used == nullptr) return;
      const auto [at, added] = positions.try_emplace(used, positions.size());
      if (added) batch.templates.push_back(used->bytes);
      side.push_back(at->second);
    };
    if (batch.paired) {
      for (const auto place : places) {
        add(batch.probes, probe(place / tile_.columns, place % tile_.columns));
        add(batch.references, references_[place % tile_.columns]);
      }
    } else {
      for (const Template* used : probes_) add(batch.probes, used);
      for (const Template* used : references_) add(batch.references, used);
    }
    return batch;
  }

  Hash key() const {
    std::vector<Hash> parts{{tile_.rows, tile_.columns}, {pairs_.listed ? 1U : 0U, triangle_ ? 1U : 0U}};
    for (const auto* side : {&probes_, &references_}) {
      for (const Template* used : *side) parts.push_back(used != nullptr ? used->hash : Hash{});
    }
    return hash_bytes(bytes_of(parts));
  }

  /// The two samples' rows in the sample table.
  Cell rows_at(std::uint32_t place) const {
    return rows_of({tile_.row + place / tile_.columns, tile_.column + place % tile_.columns});
  }
  std::size_t size() const { return tile_.size(); }

 private:
  const Template* probe(std::uint32_t i, std::uint32_t j) const { return probes_[pairs_.listed ? j : i]; }
  Cell rows_of(Cell cell) const {
    return {pairs_.probes->rows[pairs_.probe_of(cell)], pairs_.references->rows[pairs_.reference_of(cell)]};
  }

  const Pairs& pairs_;
  Tile tile_;
  bool triangle_;
  std::vector<const Template*> probes_, references_;
};

std::string tile_shelf(const Shelves& shelves, Hash key) {
  return shelves.scores + '/' + key.hex().substr(0, 1);
}

class TileScorer {
 public:
  TileScorer(Work& work, std::uint64_t pairs)
      : work_(work), progress_(work.system + ": comparisons", pairs) {}

  StoredTile settle(Caller& caller, const TilePairs& tile) {
    const auto places = tile.places();
    if (places.empty()) return {};
    const Hash key = tile.key();
    const std::string shelf = tile_shelf(work_.shelves, key);
    auto entry = work_.shelves.cache.get(shelf, key);
    if (entry) {
      progress_.skip(places.size());
    } else {
      bool faulty = false;
      entry = score(caller, tile, places, faulty);
      work_.shelves.put(shelf, key, *entry, faulty);
    }
    return {work_.shelves.cache.entry_path(shelf, key), note_failures(*entry, tile, places)};
  }

 private:
  /// A sample against itself stands in some grids, but is no pair.
  void charge(Cell rows, const std::string& cause) {
    if (rows.row != rows.column) work_.budget.charge(rows, cause);
  }

  /// The entry: a digest, the scores, and then each refusal or fault with its place.
  std::string score(Caller& caller, const TilePairs& tile, const std::vector<std::uint32_t>& places,
                    bool& faulty) {
    const auto watch = [&](std::size_t first, std::size_t count, const Reply& reply) {
      progress_.advance(count);
      if (reply.outcome != Outcome::fault) return;
      charge(tile.rows_at(places[first]), reply.content);
      faulty = true;
    };
    const BatchScores result = caller.score(tile.batch(places), watch);
    std::vector<double> scores(tile.size(), undefined);
    for (std::size_t i = 0; i < places.size(); ++i) scores[places[i]] = result.scores[i];
    Packer entry;
    entry.value(hash_bytes(bytes_of(scores))).array(scores);
    for (const auto& [i, reply] : result.failures)
      entry.value(places[i]).value(reply.outcome).text(reply.content);
    return entry.take();
  }

  Hash note_failures(const std::string& entry, const TilePairs& tile,
                     const std::vector<std::uint32_t>& places) {
    const auto note = [&](Cell rows, const std::string& cause) {
      if (rows.row != rows.column) work_.failed.add(rows, cause);
    };
    Unpacker in(entry);
    const auto digest = in.value<Hash>();
    const auto scores = in.array<double>();
    while (!in.done()) {
      const Cell rows = tile.rows_at(in.value<std::uint32_t>());
      const auto outcome = in.value<Outcome>();
      const std::string cause(in.text());
      note(rows, cause);
      if (outcome == Outcome::fault) charge(rows, cause);
    }
    const std::string unexplained = "returned NaN";
    for (const auto place : places) {
      if (std::isnan(scores[place])) note(tile.rows_at(place), unexplained);
    }
    return digest;
  }

  Work& work_;
  Progress progress_;
};

}  // namespace

std::vector<StoredTile> score_tiles(Work& work, const Pairs& pairs, Shard shard) {
  const Tiling tiling(pairs);
  const bool halved = pairs.one_set && !pairs.listed;
  std::vector<std::size_t> own;
  std::uint64_t own_pairs = 0;
  std::size_t dealt = 0;
  for (std::size_t i = 0; i < tiling.count(); ++i) {
    const Tile tile = tiling.tile(i);
    if ((halved && tile.row > tile.column) || dealt++ % shard.count != shard.index) continue;
    own.push_back(i);
    own_pairs += halved && tile.row == tile.column ? (tile.size() - tile.rows) / 2 : tile.size();
  }
  std::vector<StoredTile> tiles(tiling.count());
  TileScorer scorer(work, own_pairs);
  work.crew.for_each(own.size(), [&](Caller& caller, std::size_t i) {
    tiles[own[i]] = scorer.settle(caller, TilePairs(work.table, pairs, tiling.tile(own[i])));
  });
  return tiles;
}

std::pair<std::uint64_t, std::uint64_t> cached_pairs(const Shelves& shelves, const TemplateTable& table,
                                                     const Pairs& pairs) {
  const Tiling tiling(pairs);
  std::uint64_t cached = 0;
  std::uint64_t all = 0;
  for (std::size_t i = 0; i < tiling.count(); ++i) {
    const TilePairs tile(table, pairs, tiling.tile(i));
    const std::size_t count = tile.places().size();
    const Hash key = tile.key();
    all += count;
    if (count > 0 && shelves.cache.has(tile_shelf(shelves, key), key)) cached += count;
  }
  return {cached, all};
}

}  // namespace matchbench::matching
