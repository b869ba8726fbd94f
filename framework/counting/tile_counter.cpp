#include "counting/tile_counter.hpp"

#include <algorithm>
#include <cmath>

namespace matchbench {
namespace {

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
      runs_(cohorts, tally, scratch.queue),
      swaps_(tally.searches && cohorts.pairs().one_set),
      screens_(tally.system->source->screens(tally.system->sign) && !cohorts.pairs().listed) {
  for (const auto& division : cohorts.divisions()) {
    bool active = division.first == Cohorts::all && (tally.searches || runs_.counts_matrices());
    for (auto cohort = division.first; cohort < division.first + division.count; ++cohort) {
      active = active || runs_.counts(cohort);
      const auto& kept = tally.cohorts[cohort].kept;
      if (kept && kept->band_floors().count > 1) screens_ = false;
    }
    if (active) divisions_.push_back({&division, std::vector<Slice>(division.class_columns.size())});
    swaps_ = swaps_ || (active && division.both_sides);
  }
}

Run TileCounter::run_of_class(const Run& whole, std::uint32_t from, ActiveDivision& counted,
                              std::uint32_t column_class) {
  const Division& division = *counted.division;
  const auto& columns = division.class_columns[column_class];
  Slice& slice = counted.slices[column_class];
  if (const auto to = static_cast<std::uint32_t>(from + whole.scores.count);
      slice.from != from || slice.to != to) {
    const auto before = [&](std::uint32_t column) {
      return static_cast<std::uint32_t>(std::ranges::lower_bound(columns, column) - columns.begin());
    };
    slice = {from, to, before(from), before(to) - before(from)};
  }
  Run run = whole;
  run.scores.count = slice.count;
  if (slice.count == 0) return run;
  run.others = &columns[slice.first];
  run.scores.subjects = &division.class_subjects[column_class][slice.first];
  run.scores.priorities = &division.class_priorities[column_class][slice.first];
  if (run.others[slice.count - 1] - run.others[0] == slice.count - 1) {
    run.scores.scores += run.others[0] - from;
    return run;
  }
  float* gathered = scratch_->gathered.data();
#pragma GCC unroll 4
  for (std::size_t i = 0; i < run.scores.count; ++i) gathered[i] = whole.scores.scores[run.others[i] - from];
  run.scores.scores = gathered;
  return run;
}

void TileCounter::count_row(const Run& whole, std::uint32_t from) {
  for (ActiveDivision& counted : divisions_) {
    const Division& division = *counted.division;
    const bool all = division.first == Cohorts::all;
    const bool counts = !whole.swapped || division.both_sides;
    const bool searches = all && tally_->searches;
    if (division.row_classes[whole.sample] == no_index || !(counts || searches)) continue;
    for (const Route route : division.routes[division.row_classes[whole.sample]]) {
      const Run run = run_of_class(whole, from, counted, route.column_class);
      if (run.scores.count == 0) continue;
      if (counts) runs_.count(route.cohort, run);
      if (counts && all) runs_.count_matrices(run);
      if (searches) runs_.search(run);
    }
  }
}

void TileCounter::count_grid(const Tile& tile, Narrow scores, bool rounded) {
  const Side& probes = cohorts_->roster().probes;
  const auto count = [&](std::uint32_t sample, const float* first, std::uint32_t from, std::uint32_t to,
                         bool swapped) {
    const ScoreRun run{.scores = first,
                       .count = to - from,
                       .rounded = rounded,
                       .error = tally_->error,
                       .subject = probes.subjects[sample],
                       .priority = probes.priorities[sample]};
    count_row({.scores = run, .sample = sample, .swapped = swapped}, from);
  };
  const bool triangle = cohorts_->pairs().one_set;
  const std::uint32_t end = tile.column + tile.columns;
  // In strips whose references' labels stay in the cache from one row to the next, and what picks read too.
  const std::uint32_t strip = tally_->error > 0 ? 320 : 2048;
  for (std::uint32_t from = tile.column; from < end; from += strip) {
    const std::uint32_t to = std::min(from + strip, end);
    for (std::uint32_t i = 0; i < tile.rows; ++i) {
      const std::uint32_t first = triangle ? std::max(from, tile.row + i + 1) : from;
      if (first >= to) break;
      count(tile.row + i, scores.scores + i * scores.stride + (first - tile.column), first, to, false);
    }
  }
  if (!swaps_) return;
  // Padded, because rows a power of two apart would evict each other from the cache.
  const std::size_t stride = tile.rows + 16;
  scratch_->transposed.resize(stride * tile.columns);
  transpose(scores.scores, scores.stride, tile, scratch_->transposed.data(), stride);
  for (std::uint32_t column = std::max(tile.column, tile.row + 1); column < end; ++column) {
    count(column, &scratch_->transposed[(column - tile.column) * stride], tile.row,
          std::min(tile.row + tile.rows, column), true);
  }
}

void TileCounter::count_list(const Tile& tile, Narrow scores, bool rounded) {
  const ListPart& part = cohorts_->part(tile.column);
  std::uint32_t start = 0;
  for (const auto [cohort, end] : part.runs) {
    const auto offsets = std::span(part.offsets).subspan(start, end - start);
    start = end;
    Run run{.scores = {scratch_->gathered.data(), offsets.size(), rounded}, .offsets = offsets.data()};
    if (tally_->searches && cohort == Cohorts::all) runs_.search(run);
    if (!runs_.counts(cohort)) continue;
    std::ranges::transform(offsets, scratch_->gathered.data(),
                           [&](std::uint16_t offset) { return scores.scores[offset]; });
    if (const auto& kept = tally_->cohorts[cohort].kept; kept && kept->band_floors().count > 1) {
      cohorts_->roster().priorities(tile.column, offsets, scratch_->priorities.data());
      run.scores.priorities = scratch_->priorities.data();
    }
    runs_.count(cohort, run);
  }
}

TileCounter::Narrow TileCounter::narrow(const Tile& tile, const Block& block) {
  const double sign = tally_->system->sign;
  if (block.narrow != nullptr && sign > 0) return {block.narrow, block.stride};
  scratch_->narrow.resize(tile.size());
  for (std::size_t row = 0; row < tile.rows; ++row) {
    float* out = scratch_->narrow.data() + row * tile.columns;
    if (block.wide != nullptr) {
      convert_scores(block.wide + row * block.stride, tile.columns, sign, out);
    } else {
      convert_scores(block.narrow + row * block.stride, tile.columns, sign, out);
    }
  }
  return {scratch_->narrow.data(), tile.columns};
}

void TileCounter::count_failures(const Tile& tile, Narrow scores) {
  for (std::uint32_t i = 0; i < tile.rows; ++i) {
    const float* row = scores.scores + i * scores.stride;
    if (!any_failed(row, tile.columns)) continue;
    for (std::uint32_t j = 0; j < tile.columns; ++j) {
      if (std::isnan(row[j])) runs_.count_failure({tile.row + i, tile.column + j});
    }
  }
}

void TileCounter::count(const Tile& tile, const Block& block) {
  const Narrow scores = narrow(tile, block);
  count_failures(tile, scores);
  runs_.begin(tile, block);
  if (cohorts_->pairs().listed) {
    count_list(tile, scores, block.wide != nullptr);
  } else if (!divisions_.empty()) {
    count_grid(tile, scores, block.wide != nullptr);
  }
  runs_.end();
}

void TileCounter::search_floors(std::uint32_t first, std::uint32_t count, std::vector<double>& floors) const {
  floors.clear();
  for (std::uint32_t probe = first; tally_->searches && probe < first + count; ++probe) {
    const bool searches = cohorts_->division_of(Cohorts::all).row_classes[probe] != no_index;
    floors.push_back(nearest_score(searches ? tally_->searches->floor(probe) : above_all));
  }
}

bool TileCounter::screen(const Tile& tile) {
  constexpr std::size_t thinning_that_pays = 16;
  constexpr unsigned longest_pause = 64;
  ScoreKey floor = above_all;
  for (const CohortTally& cohort : tally_->cohorts) {
    if (cohort.kept) floor = std::min(floor, cohort.kept->tail_floor());
    if (!cohort.edges.empty()) floor = std::min(floor, cohort.edges.keys().front());
    if (cohort.windowed)
      floor = std::min(floor, std::ranges::min(cohort.windowed->windows(), {}, &Window::low).low);
  }
  if (floor <= failed_key) return false;
  search_floors(tile.row, tile.rows, scratch_->row_floors);
  search_floors(tile.column, cohorts_->pairs().one_set ? tile.columns : 0, scratch_->column_floors);
  const double sign = tally_->system->sign;
  auto& hits = scratch_->hits;
  hits.clear();
  tally_->system->source->read_above(
      tile, {sign, nearest_score(floor), scratch_->row_floors, scratch_->column_floors}, scratch_->scratch,
      hits);
  for (const auto& hit : hits) runs_.count_one(hit.cell, key_of(sign * hit.score));
  pause_ = hits.size() > tile.size() / thinning_that_pays ? std::min(2 * pause_ + 1, longest_pause) : 0;
  unscreened_tiles_ = pause_ / 2;
  return true;
}

void TileCounter::count(const Tile& tile) {
  if (screens_ && unscreened_tiles_ == 0 && screen(tile)) return;
  unscreened_tiles_ -= std::min(unscreened_tiles_, 1U);
  const ScoreSource& source = *tally_->system->source;
  count(tile,
        tally_->error > 0 ? source.estimate(tile, scratch_->scratch) : source.read(tile, scratch_->scratch));
}

}  // namespace matchbench
