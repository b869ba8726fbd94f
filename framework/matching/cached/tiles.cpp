#include "matching/cached/tiles.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/progress.hpp"

namespace matchbench::matching {
namespace {

/// A grid of one set has its pairs above the diagonal.
bool is_on_diagonal(const Pairs& pairs, const Tile& tile) {
  return pairs.one_set && !pairs.listed && tile.row == tile.column;
}

bool is_below_diagonal(const Pairs& pairs, const Tile& tile) {
  return pairs.one_set && !pairs.listed && tile.row > tile.column;
}

/// The pairs of one tile that have usable templates.
class TilePairs {
 public:
  TilePairs(const TemplateTable& table, const Pairs& pairs, const Tile& tile)
      : pairs_(pairs), tile_(tile), triangle_(is_on_diagonal(pairs, tile)) {
    if (is_below_diagonal(pairs, tile)) return;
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

  /// `all` says that they are all of `places()`.
  PairBatch batch(const std::vector<std::uint32_t>& places, bool all) const {
    PairBatch batch{.paired = !all || pairs_.listed || triangle_};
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
    std::vector<Hash> probes(probes_.size());
    std::vector<Hash> references(references_.size());
    std::ranges::transform(probes_, probes.begin(), hash_of);
    std::ranges::transform(references_, references.begin(), hash_of);
    return tile_key(probes, references, pairs_.listed, triangle_);
  }

  /// The two samples' rows in the sample table.
  Cell rows_at(std::uint32_t place) const {
    return rows_of({tile_.row + place / tile_.columns, tile_.column + place % tile_.columns});
  }
  const Tile& tile() const { return tile_; }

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

std::vector<std::uint32_t> unscored_places(std::vector<std::uint32_t> places,
                                           std::span<const double> scores) {
  std::erase_if(places, [&](std::uint32_t place) { return !std::isnan(scores[place]); });
  return places;
}

/// The tiles that hold pairs, dealt out in turn.
std::vector<std::size_t> tiles_of_shard(const Pairs& pairs, Shard shard) {
  const TileLayout tiling(pairs);
  std::vector<std::size_t> own;
  std::size_t dealt = 0;
  for (std::size_t i = 0; i < tiling.count(); ++i) {
    if (!is_below_diagonal(pairs, tiling.tile(i)) && dealt++ % shard.count == shard.index) own.push_back(i);
  }
  return own;
}

/// Lets `forget` tell whom a list's tiles are of.
void note_list(const Work& work, const Pairs& pairs) {
  ListLayout list;
  for (const std::uint32_t role : {MB_ROLE_REFERENCE, MB_ROLE_PROBE}) {
    for (const auto row : rows_in_role(pairs, role))
      list.templates.push_back(hash_of(work.table.usable({role, row})));
  }
  const TileLayout tiling(pairs);
  for (std::size_t i = 0; i < tiling.count(); ++i)
    list.tiles.push_back(TilePairs(work.table, pairs, tiling.tile(i)).key());
  work.shelves.cache.keep(work.shelves.scores + "/lists", list.bytes());
}

class TileScorer {
 public:
  TileScorer(Work& work, const Pairs& pairs, std::uint64_t count)
      : work_(work),
        earlier_(work.shelves, work.table, pairs),
        progress_(work.system + ": comparisons", count) {
    earlier_.remember();
    if (pairs.listed) note_list(work, pairs);
  }

  StoredTile settle(Caller& caller, const TilePairs& tile) {
    const auto places = tile.places();
    if (places.empty()) return {};
    const Hash key = tile.key();
    const std::string shelf = tile_shelf(work_.shelves, key);
    auto entry = work_.shelves.cache.get(shelf, key);
    if (entry) {
      progress_.skip(places.size());
    } else {
      entry = score(caller, tile, places, key);
    }
    return {work_.shelves.cache.entry_path(shelf, key), note_failures(*entry, tile, places)};
  }

 private:
  enum class Pass { whole, rest, again };

  /// A sample against itself stands in some grids, but is no pair.
  void charge(Cell rows, const std::string& cause) {
    if (rows.row != rows.column) work_.budget.charge(rows, cause);
  }

  /// Returns the refusals and faults by place.
  std::map<std::uint32_t, Reply> score_places(Caller& caller, const TilePairs& tile,
                                              const std::vector<std::uint32_t>& places, Pass pass,
                                              std::span<double> scores) {
    const auto watch = [&](std::size_t first, std::size_t count, const Reply& reply) {
      if (reply.outcome == Outcome::fault) charge(tile.rows_at(places[first]), reply.content);
      if (pass != Pass::again) progress_.advance(count);
    };
    const BatchScores result = caller.score(tile.batch(places, pass == Pass::whole), watch);
    for (std::size_t i = 0; i < places.size(); ++i) scores[places[i]] = result.scores[i];
    std::map<std::uint32_t, Reply> failures;
    for (const auto& [i, reply] : result.failures) failures[places[i]] = reply;
    return failures;
  }

  /// Stores and returns the entry.
  std::string score(Caller& caller, const TilePairs& tile, const std::vector<std::uint32_t>& places,
                    Hash key) {
    std::vector<double> scores(tile.tile().size(), undefined);
    earlier_.fill(tile.tile(), scores);
    auto lacking = unscored_places(places, scores);
    progress_.skip(places.size() - lacking.size());
    auto failures = score_places(caller, tile, lacking,
                                 lacking.size() == places.size() ? Pass::whole : Pass::rest, scores);
    lacking = unscored_places(lacking, scores);
    if (!lacking.empty() && work_.control) {
      work_.await_comparisons(caller);
      for (const auto place : lacking) work_.budget.pardon(tile.rows_at(place));
      failures = score_places(caller, tile, lacking, Pass::again, scores);
    }
    // Earlier tiles may have filled cells that are no pairs here, and the entry must not depend on them.
    TileEntry entry{std::vector<double>(scores.size(), undefined), std::move(failures)};
    for (const auto place : places) entry.scores[place] = scores[place];
    return keep_first(key, entry.bytes(), entry.faulty());
  }

  /// Another thread or run may have scored the same tile meanwhile, to other scores, and be reading it.
  std::string keep_first(Hash key, std::string entry, bool faulty) const {
    const Shelves& shelves = work_.shelves;
    const std::string shelf = tile_shelf(shelves, key);
    const auto claim = shelves.cache.claim(shelves.scores + "/claims", hash_bytes(shelf), true);
    if (auto first = shelves.cache.get(shelf, key)) return std::move(*first);
    shelves.put(shelf, key, entry, faulty);
    return entry;
  }

  Hash note_failures(const std::string& entry, const TilePairs& tile,
                     const std::vector<std::uint32_t>& places) {
    const auto note = [&](Cell rows, const std::string& cause) {
      if (rows.row != rows.column) work_.failed.add(rows, cause);
    };
    const auto [scores, failures] = TileEntry::from(entry);
    for (const auto& [place, reply] : failures) {
      note(tile.rows_at(place), reply.content);
      if (reply.outcome == Outcome::fault) charge(tile.rows_at(place), reply.content);
    }
    const std::string unexplained = "returned NaN";
    for (const auto place : places) {
      if (std::isnan(scores[place])) note(tile.rows_at(place), unexplained);
    }
    return TileEntry::digest_in(entry);
  }

  Work& work_;
  EarlierScores earlier_;
  Progress progress_;
};

}  // namespace

std::vector<StoredTile> score_tiles(Work& work, const Pairs& pairs, Shard shard) {
  const TileLayout tiling(pairs);
  const auto own = tiles_of_shard(pairs, shard);
  std::uint64_t own_pairs = 0;
  std::uint64_t bytes = 0;
  for (const std::size_t i : own) {
    const Tile tile = tiling.tile(i);
    own_pairs += is_on_diagonal(pairs, tile) ? (tile.size() - tile.rows) / 2 : tile.size();
    const Hash key = TilePairs(work.table, pairs, tile).key();
    if (!work.shelves.cache.has(tile_shelf(work.shelves, key), key)) bytes += tile.size() * sizeof(double);
  }
  work.require_disk(bytes);
  std::vector<StoredTile> tiles(tiling.count());
  TileScorer scorer(work, pairs, own_pairs);
  work.crew.for_each(own.size(), [&](Caller& caller, std::size_t i) {
    tiles[own[i]] = scorer.settle(caller, TilePairs(work.table, pairs, tiling.tile(own[i])));
  });
  return tiles;
}

CachedShare cached_share(const Shelves& shelves, const TemplateTable& table, const Pairs& pairs) {
  const TileLayout tiling(pairs);
  EarlierScores earlier(shelves, table, pairs);
  CachedShare share;
  for (const std::size_t i : tiles_of_shard(pairs, {})) {
    const TilePairs tile(table, pairs, tiling.tile(i));
    const auto places = tile.places();
    const Hash key = tile.key();
    share.pairs += places.size();
    share.cached += places.size();
    if (places.empty() || shelves.cache.has(tile_shelf(shelves, key), key)) continue;
    std::vector<double> scores(tile.tile().size(), undefined);
    earlier.fill(tile.tile(), scores);
    share.cached -= unscored_places(places, scores).size();
    share.bytes += scores.size() * sizeof(double);
  }
  return share;
}

std::uint64_t tile_bytes(const Pairs& pairs) {
  const TileLayout tiling(pairs);
  std::uint64_t bytes = 0;
  for (const std::size_t i : tiles_of_shard(pairs, {})) bytes += tiling.tile(i).size() * sizeof(double);
  return bytes;
}

}  // namespace matchbench::matching
