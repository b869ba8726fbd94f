#include "pipeline/over/completed.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/context.hpp"
#include "base/memory.hpp"
#include "protocol/align.hpp"
#include "protocol/tiles.hpp"

namespace matchbench {
namespace {

/// Calls `visit(state, cell, failed)` for each pair that counts, with one state for each thread.
template <class State, class Visit>
tbb::enumerable_thread_specific<State> visit_pairs(const Roster& roster, const ScoreSource& source,
                                                   const State& start, const Visit& visit) {
  constexpr std::uint32_t part_size = 1U << 15U;
  const Tiling tiling(roster.pairs(), source.square(), part_size, 1);
  tbb::enumerable_thread_specific<State> states(start);
  tbb::enumerable_thread_specific<Scratch> scratches;
  tbb::parallel_for(std::uint64_t{0}, tiling.size(), [&](std::uint64_t index) {
    const auto tile = tiling[index];
    if (!tile) return;
    throw_if_cancelled();
    const Block block = source.read(*tile, scratches.local());
    State& state = states.local();
    for (std::uint32_t i = 0; i < tile->rows; ++i) {
      for (std::uint32_t j = 0; j < tile->columns; ++j) {
        const Cell cell{tile->row + i, tile->column + j};
        if (roster.status(cell).role != 0) visit(state, cell, std::isnan(block.at(i, j)));
      }
    }
  });
  return states;
}

/// Of a grid.
struct GridOutcomes {
  std::vector<std::uint8_t> rows, columns;  ///< Whether any of its pairs has a score.
  std::uint64_t scored = 0, failed = 0;
};

GridOutcomes grid_outcomes(const Roster& roster, const ScoreSource& source) {
  const Pairs& pairs = roster.pairs();
  GridOutcomes all{std::vector<std::uint8_t>(pairs.rows()), std::vector<std::uint8_t>(pairs.columns())};
  const auto parts = visit_pairs(roster, source, all, [](GridOutcomes& part, Cell cell, bool failed) {
    ++(failed ? part.failed : part.scored);
    if (!failed) part.rows[cell.row] = part.columns[cell.column] = 1;
  });
  const auto unite = [](auto& into, const auto& more) {
    std::ranges::transform(into, more, into.begin(), std::bit_or());
  };
  for (const GridOutcomes& part : parts) {
    unite(all.rows, part.rows);
    unite(all.columns, part.columns);
    all.scored += part.scored;
    all.failed += part.failed;
  }
  if (pairs.one_set) {
    unite(all.rows, all.columns);
    all.columns = all.rows;
  }
  return all;
}

/// Nothing if the samples that have a score also have failures among themselves.
std::optional<Merging> without_failed_samples(const Roster& roster, const GridOutcomes& outcomes) {
  const Pairs& pairs = roster.pairs();
  Merging merging;
  std::vector<std::uint32_t> rows;
  std::vector<std::uint32_t> lost_columns;
  for (std::uint32_t column = 0; column < pairs.columns(); ++column)
    (outcomes.columns[column] != 0 ? merging.columns : lost_columns).push_back(column);
  std::uint64_t explained = 0;
  for (std::uint32_t row = 0; row < pairs.rows(); ++row) {
    const auto counts = [&](std::uint32_t column) { return roster.status(Cell{row, column}).role != 0; };
    explained += std::ranges::count_if(lost_columns, counts);
    if (outcomes.rows[row] == 0) {
      explained += std::ranges::count_if(merging.columns, counts);
    } else {
      rows.push_back(row);
      merging.members.push_back({row, 0});
    }
  }
  if (explained != outcomes.failed || rows.empty()) return std::nullopt;
  const auto probes = std::make_shared<Samples>(pairs.probes->subset(rows));
  const auto references =
      pairs.one_set ? probes : std::make_shared<Samples>(pairs.references->subset(merging.columns));
  merging.pairs =
      std::make_shared<Pairs>(Pairs{.probes = probes, .references = references, .one_set = pairs.one_set});
  return merging;
}

}  // namespace

Merging completed_comparisons(const Roster& roster, const ScoreSource& source) {
  if (!roster.pairs().listed) {
    const GridOutcomes outcomes = grid_outcomes(roster, source);
    if (auto grid = without_failed_samples(roster, outcomes)) return std::move(*grid);
    constexpr std::size_t bytes_of_a_listed_pair = 40;
    draw_memory(outcomes.scored * bytes_of_a_listed_pair);  // So that a refusal knows the whole need.
  }
  std::vector<Cell> cells;
  for (const auto& part : visit_pairs(roster, source, cells, [](auto&scored, Cell cell, bool failed) {
         if (!failed) scored.push_back(cell);
       })) {
    cells.insert(cells.end(), part.begin(), part.end());
  }
  tbb::parallel_sort(cells);
  Alignment list = narrowed(roster.pairs(), std::move(cells));
  return {.pairs = std::move(list.pairs), .members = std::move(list.cells)};
}

}  // namespace matchbench
