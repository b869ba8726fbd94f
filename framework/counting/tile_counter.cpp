#include "counting/tile_counter.hpp"

#include <algorithm>

namespace matchbench {
namespace {

/// Offers wait until there are this many, so that threads seldom meet at a cohort's lock.
constexpr std::size_t offers_at_once = 256;

void transpose(const float* scores, std::size_t stride, const Tile& tile, float* out,
               std::size_t out_stride) {
  constexpr std::size_t strip = 8;
  for (std::size_t first = 0; first < tile.rows; first += strip) {
    const std::size_t end = std::min<std::size_t>(first + strip, tile.rows);
    for (std::size_t column = 0; column < tile.columns; ++column) {
      for (std::size_t row = first; row < end; ++row)
        out[column * out_stride + row] = scores[row * stride + column];
    }
  }
}

}  // namespace

TileCounter::TileCounter(const Cohorts& cohorts, Tally& tally, CountingScratch& scratch)
    : cohorts_(&cohorts),
      tally_(&tally),
      scratch_(&scratch),
      sign_(tally.system->sign),
      swaps_(tally.searches && cohorts.pairs().one_set),
      screens_(tally.system->source->screens() && !cohorts.pairs().listed && !tally.searches),
      counters_(tally.kept.size()),
      offers_(tally.kept.size()),
      failed_(tally.kept.size()) {
  for (const auto& division : cohorts.divisions()) {
    bool active = false;
    for (auto cohort = division.first; cohort < division.first + division.count; ++cohort) {
      active = active || counts(cohort);
      if (tally.kept[cohort] && tally.kept[cohort]->band_floors().count > 1) screens_ = false;
    }
    if (active) divisions_.push_back(&division);
    swaps_ = swaps_ || (active && division.both_sides);
  }
}

SlotCounter& TileCounter::counter(std::uint32_t cohort) {
  auto& counter = counters_[cohort];
  return counter ? *counter : counter.emplace(tally_->edges[cohort]);
}

void TileCounter::hand_over(std::uint32_t cohort, std::size_t at_least) {
  if (offers_[cohort].size() < at_least) return;
  tally_->kept[cohort]->add(offers_[cohort]);
  offers_[cohort].clear();
}

template <class Exact, class CellAt>
void TileCounter::count_run(std::uint32_t cohort, const ScoreRun& run, const Exact& exact,
                            const CellAt& cell_at) {
  std::uint32_t* selection = scratch_->selection.data();
  if (const auto& kept = tally_->kept[cohort]) {
    const std::size_t count = select_above_floors(run, kept->band_floors(), selection);
    auto& offers = offers_[cohort];
    const std::size_t waiting = offers.size();
    offers.resize(waiting + count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint32_t at = selection[i];
      offers[waiting + i] = {{cell_at(at), exact(at)},
                             run.priorities != nullptr ? run.priority + run.priorities[at] : 0};
    }
    hand_over(cohort, offers_at_once);
  }
  if (!tally_->edges[cohort].empty()) counter(cohort).add(run, exact, selection);
}

template <class Exact, class CellAt>
void TileCounter::count_row(std::uint32_t probe, std::uint32_t first, ScoreRun run, bool swapped,
                            const Exact& exact, const CellAt& cell_at) {
  const Roster& roster = cohorts_->roster();
  run.subjects = roster.references.subjects.data() + first;
  run.subject = roster.probes.subjects[probe];
  run.priorities = roster.references.priorities.data() + first;
  run.priority = roster.probes.priorities[probe];
  const auto for_each_route = [&](const Division& division, const auto& visit) {
    if (division.row_classes[probe] == no_index) return;
    run.routes = division.column_classes.data() + first;
    for (const Route route : division.routes[division.row_classes[probe]]) {
      run.route = route.column_class;
      visit(route.cohort);
    }
  };
  for (const Division* division : divisions_) {
    if (swapped && !division->both_sides) continue;
    for_each_route(*division, [&](std::uint32_t cohort) { count_run(cohort, run, exact, cell_at); });
  }
  SearchTally* searches = tally_->searches.get();
  if (searches == nullptr || searches->floor(probe) == above_all) return;
  for_each_route(cohorts_->divisions().front(), [&](std::uint32_t /*all*/) {
    const BandFloors bands{.floors = {static_cast<float>(nearest_score(searches->floor(probe)))}};
    const std::size_t count = select_above_floors(run, bands, scratch_->selection.data());
    for (const auto at : std::span(scratch_->selection).first(count))
      searches->add(probe, run.subjects[at], exact(at));
  });
}

void TileCounter::count_grid(const Tile& tile, const Block& block, Narrow scores) {
  const bool triangle = cohorts_->pairs().one_set;
  const std::uint32_t end = tile.column + tile.columns;
  // In strips whose references' labels stay in the nearest cache from one row to the next.
  constexpr std::uint32_t strip = 2048;
  for (std::uint32_t from = tile.column; from < end; from += strip) {
    const std::uint32_t to = std::min(from + strip, end);
    for (std::uint32_t i = 0; i < tile.rows; ++i) {
      const std::uint32_t row = tile.row + i;
      const std::uint32_t first = triangle ? std::max(from, row + 1) : from;
      if (first >= to) break;
      const std::uint32_t skipped = first - tile.column;
      count_row(
          row, first, {scores.scores + i * scores.stride + skipped, to - first, block.wide != nullptr}, false,
          [&](std::uint32_t at) { return key_of(sign_ * block.at(i, skipped + at)); },
          [&](std::uint32_t at) {
            return Cell{row, first + at};
          });
    }
  }
  if (!swaps_) return;
  // Padded, because rows a power of two apart would evict each other from the cache.
  const std::size_t stride = tile.rows + 16;
  scratch_->gathered.resize(stride * tile.columns);
  transpose(scores.scores, scores.stride, tile, scratch_->gathered.data(), stride);
  for (std::uint32_t column = std::max(tile.column, tile.row + 1); column < end; ++column) {
    const std::uint32_t j = column - tile.column;
    count_row(
        column, tile.row,
        {scratch_->gathered.data() + j * stride, std::min(tile.rows, column - tile.row),
         block.wide != nullptr},
        true, [&](std::uint32_t at) { return key_of(sign_ * block.at(at, j)); },
        [&](std::uint32_t at) {
          return Cell{tile.row + at, column};
        });
  }
}

void TileCounter::search_one(Cell cell, ScoreKey key) {
  const Roster& roster = cohorts_->roster();
  const std::uint32_t probe = roster.pairs().probe_of(cell);
  const std::uint32_t reference = roster.pairs().reference_of(cell);
  tally_->searches->add(probe, roster.references.subjects[reference], key);
  if (swaps_) tally_->searches->add(reference, roster.probes.subjects[probe], key);
}

void TileCounter::count_list(const Tile& tile, const Block& block, Narrow scores) {
  const ListPart& part = cohorts_->part(tile.column);
  scratch_->gathered.resize(longest_run);
  scratch_->priorities.resize(longest_run);
  std::uint32_t start = 0;
  for (const auto [cohort, end] : part.runs) {
    const auto offsets = std::span(part.offsets).subspan(start, end - start);
    start = end;
    const auto exact = [&](std::uint32_t at) { return key_of(sign_ * block.at(0, offsets[at])); };
    const auto cell_at = [&](std::uint32_t at) { return Cell{0, tile.column + offsets[at]}; };
    if (tally_->searches && cohort == Cohorts::all) {
      for (std::uint32_t at = 0; at < offsets.size(); ++at) search_one(cell_at(at), exact(at));
    }
    if (!counts(cohort)) continue;
    ScoreRun run{scratch_->gathered.data(), offsets.size(), block.wide != nullptr};
    std::ranges::transform(offsets, scratch_->gathered.data(),
                           [&](std::uint16_t offset) { return scores.scores[offset]; });
    if (tally_->kept[cohort] && tally_->kept[cohort]->band_floors().count > 1) {
      cohorts_->roster().priorities(tile.column, offsets, scratch_->priorities.data());
      run.priorities = scratch_->priorities.data();
    }
    count_run(cohort, run, exact, cell_at);
  }
}

TileCounter::Narrow TileCounter::narrow(const Tile& tile, const Block& block) {
  if (block.narrow != nullptr && sign_ > 0) return {block.narrow, block.stride};
  scratch_->narrow.resize(tile.size());
  for (std::size_t row = 0; row < tile.rows; ++row) {
    float* out = scratch_->narrow.data() + row * tile.columns;
    if (block.wide != nullptr) {
      convert_scores(block.wide + row * block.stride, tile.columns, sign_, out);
    } else {
      convert_scores(block.narrow + row * block.stride, tile.columns, sign_, out);
    }
  }
  return {scratch_->narrow.data(), tile.columns};
}

void TileCounter::count_failures(const Tile& tile, Narrow scores) {
  for (std::uint32_t i = 0; i < tile.rows; ++i) {
    const float* row = scores.scores + i * scores.stride;
    if (!any_failed(row, tile.columns)) continue;
    for (std::uint32_t j = 0; j < tile.columns; ++j) {
      if (!std::isnan(row[j])) continue;
      const Cell cell{tile.row + i, tile.column + j};
      const auto status = cohorts_->roster().status(cell);
      if (!status.mated)
        cohorts_->for_each_cohort(cell, status.role, [&](std::uint32_t cohort) { ++failed_[cohort]; });
    }
  }
}

void TileCounter::count(const Tile& tile, const Block& block) {
  const Narrow scores = narrow(tile, block);
  count_failures(tile, scores);
  if (divisions_.empty() && !tally_->searches) return;
  if (cohorts_->pairs().listed) {
    count_list(tile, block, scores);
  } else {
    count_grid(tile, block, scores);
  }
}

void TileCounter::count_one(Cell cell, ScoreKey key) {
  const auto status = cohorts_->roster().status(cell);
  if (status.mated) return;
  cohorts_->for_each_cohort(cell, status.role, [&](std::uint32_t cohort) {
    if (key == failed_key) {
      ++failed_[cohort];
      return;
    }
    if (tally_->kept[cohort] && key > tally_->kept[cohort]->tail_floor()) {
      offers_[cohort].push_back({{cell, key}, 0});
      hand_over(cohort, offers_at_once);
    }
    if (!tally_->edges[cohort].empty()) counter(cohort).add(key);
  });
}

ScoreKey TileCounter::lowest_floor() const {
  ScoreKey floor = above_all;
  for (std::uint32_t cohort = 0; cohort < tally_->kept.size(); ++cohort) {
    if (tally_->kept[cohort]) floor = std::min(floor, tally_->kept[cohort]->tail_floor());
    if (!tally_->edges[cohort].empty()) floor = std::min(floor, tally_->edges[cohort].keys().front());
  }
  return floor;
}

void TileCounter::screen(const Tile& tile) {
  constexpr std::size_t thinning_that_pays = 32;
  constexpr unsigned longest_pause = 256;
  constexpr std::uint32_t strip = 256;
  const ScoreSource& source = *tally_->system->source;
  const bool diagonal = cohorts_->pairs().one_set && tile.row == tile.column;
  for (Tile part{tile.row, 0, tile.column, tile.columns}; (part.row += part.rows) < tile.row + tile.rows;) {
    const ScoreKey floor = lowest_floor();
    const bool in_full = floor <= failed_key || unscreened_strips_ > 0;
    // Strips let a new floor take effect soon, and pass over most of what lies below the diagonal.
    part.rows = std::min(in_full || diagonal ? strip : tile.rows, tile.row + tile.rows - part.row);
    if (diagonal) part.columns -= part.row - std::exchange(part.column, part.row);
    if (in_full) {
      count(part, source.read(part, scratch_->scratch));
      unscreened_strips_ -= std::min(unscreened_strips_, 1U);
      continue;
    }
    scratch_->hits.clear();
    source.read_above(part, sign_ * nearest_score(floor), scratch_->hits);
    for (const auto& hit : scratch_->hits) count_one(hit.cell, key_of(sign_ * hit.score));
    pause_ = scratch_->hits.size() > part.size() / thinning_that_pays
                 ? std::min(4 * pause_ + 4, longest_pause)
                 : 0;
    unscreened_strips_ = pause_;
  }
}

void TileCounter::finish() {
  for (std::uint32_t cohort = 0; cohort < failed_.size(); ++cohort) {
    hand_over(cohort, 1);
    tally_->failed[cohort] += failed_[cohort];
    if (auto& counter = counters_[cohort]) tally_->slots[cohort].merge(counter->finish());
    counters_[cohort].reset();
  }
}

}  // namespace matchbench
