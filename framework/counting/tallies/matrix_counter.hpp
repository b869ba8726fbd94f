// Counts for all the cells of a grid's FMR matrices at once, with one addition for each score.
#pragma once

#include <vector>

#include "counting/tallies/tally.hpp"
#include "protocol/cohorts.hpp"

namespace matchbench {

/// One thread's counts, by slot and by the pair's classes in each `Crossing`.
class MatrixCounter {
 public:
  /// More edges would crowd the cache, so their cohorts are counted one by one.
  static constexpr std::size_t most_edges = 64;

  MatrixCounter(const Cohorts& cohorts, Edges edges);

  /// As `SlotCounter::add`, for the run of `row` against `columns`.
  std::size_t add(const ScoreRun& run, std::uint32_t row, const std::uint32_t* columns, std::uint32_t* work);
  void add(Cell cell, ScoreKey key);
  void finish(Tally& tally) const;

 private:
  std::uint64_t* row_of(std::size_t crossing, std::uint32_t row);

  const Cohorts* cohorts_;
  Edges edges_;
  /// The slots, and one more that takes the scores in busy bins.
  std::uint32_t width_;
  std::vector<std::uint32_t> bin_slots_;
  std::vector<std::vector<std::uint64_t>> counts_;  ///< By crossing.
};

}  // namespace matchbench
