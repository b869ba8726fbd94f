#include "counting/tallies/tile_counter.hpp"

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

/// Padded, because rows a power of two apart would evict each other from the cache.
std::size_t transposed_stride(const Tile& tile) { return tile.rows + 16; }

/// A score below this changes nothing in the cohort's tally, if that keeps only a tail.
ScoreKey floor_of(const CohortTally& cohort) {
  ScoreKey floor = cohort.kept ? cohort.kept->tail_floor() : above_all;
  if (!cohort.edges.empty()) floor = std::min(floor, cohort.edges.keys().front());
  for (const Window window : cohort.windowed ? cohort.windowed->windows() : std::span<const Window>())
    floor = std::min(floor, window.low);
  return floor;
}

}  // namespace

TileCounter::TileCounter(const Cohorts& cohorts, Tally& tally, CountingScratch& scratch)
    : cohorts_(&cohorts),
      tally_(&tally),
      scratch_(&scratch),
      runs_(cohorts, tally, scratch.selection),
      swaps_(tally.searches && cohorts.pairs().one_set),
      screens_(tally.system->source->screens(tally.system->sign) && !cohorts.pairs().listed) {
  for (const auto& division : cohorts.divisions()) {
    bool active = division.first == Cohorts::all && (tally.searches || runs_.counts_matrices());
    for (auto cohort = division.first; cohort < division.first + division.count; ++cohort) {
      active = active || runs_.counts(cohort);
      const auto& kept = tally.cohorts[cohort].kept;
      if (kept && kept->subsample_floors().count > 1) screens_ = false;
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

void TileCounter::count_row(std::uint32_t sample, ScoreRun scores, std::uint32_t from, bool swapped) {
  scores.subject = cohorts_->roster().probes.subjects[sample];
  scores.priority = cohorts_->roster().probes.priorities[sample];
  const Run whole{.scores = scores, .sample = sample, .swapped = swapped};
  for (ActiveDivision& counted : divisions_) {
    const Division& division = *counted.division;
    const bool all = division.first == Cohorts::all;
    const bool counts = !swapped || division.both_sides;
    const bool searches = all && tally_->searches;
    if (division.row_classes[sample] == no_index || !(counts || searches)) continue;
    for (const Route route : division.routes[division.row_classes[sample]]) {
      const Run run = run_of_class(whole, from, counted, route.column_class);
      if (run.scores.count == 0) continue;
      if (counts) runs_.count(route.cohort, run);
      if (counts && all) runs_.count_matrices(run);
      if (searches) runs_.search(run);
    }
  }
}

void TileCounter::count_grid(const Tile& part, Narrow scores, bool rounded) {
  const bool triangle = cohorts_->pairs().one_set;
  const std::uint32_t end = part.column + part.columns;
  // In strips whose references' labels stay in the nearest cache from one row to the next.
  constexpr std::uint32_t strip = 2048;
  for (std::uint32_t from = part.column; from < end; from += strip) {
    const std::uint32_t to = std::min(from + strip, end);
    for (std::uint32_t i = 0; i < part.rows; ++i) {
      const std::uint32_t first = triangle ? std::max(from, part.row + i + 1) : from;
      if (first >= to) break;
      count_row(part.row + i,
                {scores.scores + i * scores.stride + (first - part.column), to - first, rounded}, first,
                false);
    }
  }
}

void TileCounter::count_swapped(const Tile& tile, bool rounded) {
  for (auto column = std::max(tile.column, tile.row + 1); column < tile.column + tile.columns; ++column) {
    const float* scores = &scratch_->transposed[(column - tile.column) * transposed_stride(tile)];
    count_row(column, {scores, std::min(tile.rows, column - tile.row), rounded}, tile.row, true);
  }
}

void TileCounter::count_list(const Tile& tile, Narrow scores, bool rounded) {
  const ListPart& part = cohorts_->part(tile.column);
  std::uint32_t start = 0;
  for (const auto [cohort, end] : part.runs) {
    const auto offsets = part.offsets().subspan(start, end - start);
    start = end;
    Run run{.scores = {scratch_->gathered.data(), offsets.size(), rounded}, .offsets = offsets.data()};
    if (tally_->searches && cohort == Cohorts::all) runs_.search(run);
    if (!runs_.counts(cohort)) continue;
    if (offsets.back() - offsets.front() == std::ssize(offsets) - 1) {
      run.scores.scores = scores.scores + offsets.front();
    } else {
      std::ranges::transform(offsets, scratch_->gathered.data(),
                             [&](std::uint16_t offset) { return scores.scores[offset]; });
    }
    if (const auto& kept = tally_->cohorts[cohort].kept; kept && kept->subsample_floors().count > 1) {
      cohorts_->roster().priorities(tile.column, offsets, scratch_->priorities.data());
      run.scores.priorities = scratch_->priorities.data();
    }
    runs_.count(cohort, run);
  }
}

TileCounter::Narrow TileCounter::narrow(const Tile& part, const Block& block, std::size_t first) {
  const double sign = tally_->system->sign;
  if (block.narrow != nullptr && sign > 0) return {block.narrow + first * block.stride, block.stride};
  scratch_->narrow.resize(part.size());
  for (std::size_t row = 0; row < part.rows; ++row) {
    float* out = scratch_->narrow.data() + row * part.columns;
    if (block.wide != nullptr) {
      convert_scores(block.wide + (first + row) * block.stride, part.columns, sign, out);
    } else {
      convert_scores(block.narrow + (first + row) * block.stride, part.columns, sign, out);
    }
  }
  return {scratch_->narrow.data(), part.columns};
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
  // A few rows at a time, so that each step finds their floats in the cache.
  constexpr std::uint32_t rows_at_once = 16;
  const bool rounded = block.wide != nullptr;
  runs_.begin(tile, block);
  if (swaps_ && !cohorts_->pairs().listed)
    scratch_->transposed.resize(transposed_stride(tile) * tile.columns);
  for (std::uint32_t first = 0; first < tile.rows; first += rows_at_once) {
    const Tile part{tile.row + first, std::min(rows_at_once, tile.rows - first), tile.column, tile.columns};
    const Narrow scores = narrow(part, block, first);
    count_failures(part, scores);
    if (cohorts_->pairs().listed) return count_list(part, scores, rounded);
    count_grid(part, scores, rounded);
    if (swaps_)
      transpose(scores.scores, scores.stride, part, &scratch_->transposed[first], transposed_stride(tile));
  }
  if (swaps_) count_swapped(tile, rounded);
}

void TileCounter::sample_floors(std::uint32_t first, std::uint32_t count, bool swapped,
                                std::span<const ScoreKey> cohort_floors, std::vector<double>& floors) const {
  floors.clear();
  for (std::uint32_t sample = first; sample < first + count; ++sample) {
    ScoreKey floor = above_all;
    for (const ActiveDivision& active : divisions_) {
      const Division& division = *active.division;
      if (division.row_classes[sample] == no_index || division.crossed) continue;
      if (division.first == Cohorts::all && tally_->searches)
        floor = std::min(floor, tally_->searches->floor(sample));
      if (swapped && !division.both_sides) continue;
      for (const Route route : division.routes[division.row_classes[sample]])
        floor = std::min(floor, cohort_floors[route.cohort]);
    }
    floors.push_back(nearest_score(floor));
  }
}

bool TileCounter::screen(const Tile& tile) {
  constexpr std::size_t thinning_that_pays = 16;
  constexpr unsigned longest_pause = 64;
  if (!screens_) return false;
  if (unscreened_tiles_ > 0) {
    --unscreened_tiles_;
    return false;
  }
  std::vector<ScoreKey> floors;
  ScoreKey floor = above_all;
  for (std::uint32_t cohort = 0; cohort < tally_->cohorts.size(); ++cohort) {
    floors.push_back(floor_of(tally_->cohorts[cohort]));
    if (floors.back() <= failed_key) return false;
    if (cohorts_->division_of(cohort).crossed) floor = std::min(floor, floors.back());
  }
  sample_floors(tile.row, tile.rows, false, floors, scratch_->row_floors);
  sample_floors(tile.column, swaps_ ? tile.columns : 0, true, floors, scratch_->column_floors);
  const double sign = tally_->system->sign;
  auto& hits = scratch_->hits;
  hits.clear();
  tally_->system->source->read_above(
      tile, {sign, nearest_score(floor), scratch_->row_floors, scratch_->column_floors}, hits);
  for (const auto& hit : hits) runs_.count_one(hit.cell, key_of(sign * hit.score));
  pause_ = hits.size() > tile.size() / thinning_that_pays ? std::min(2 * pause_ + 1, longest_pause) : 0;
  unscreened_tiles_ = pause_ / 2;
  return true;
}

}  // namespace matchbench
