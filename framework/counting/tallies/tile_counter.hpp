// Cuts tiles into each cohort's runs of scores.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "counting/tallies/run_counter.hpp"

namespace matchbench {

/// Room that a thread's counters use in turn.
struct CountingScratch {
  Buffer<float> narrow, transposed;
  Buffer<float> gathered = Buffer<float>(longest_run);
  Buffer<std::uint32_t> priorities = Buffer<std::uint32_t>(longest_run);
  RunCounter::Selection selection;
  std::vector<double> row_floors, column_floors;
  std::vector<ScoredCell> hits;
};

/// One thread's, for one system.
class TileCounter {
 public:
  TileCounter(const Cohorts& cohorts, Tally& tally, CountingScratch& scratch);

  /// Counts a tile from its high scores alone, if those are all that is needed and the source can find them
  /// by themselves. Otherwise it gives false, and the tile is to be read and counted in full.
  bool screen(const Tile& tile);
  bool screens() const { return screens_; }
  void count(const Tile& tile, const Block& block);
  void finish(std::mutex& merging) { runs_.finish(merging); }

 private:
  /// Similarities as floats.
  struct Narrow {
    const float* scores;
    std::size_t stride;
  };
  /// Which of a class's columns lie from `from` to `to`.
  struct Slice {
    std::uint32_t from = 0, to = 0, first = 0, count = 0;
  };
  struct ActiveDivision {
    const Division* division;
    std::vector<Slice> slices;  ///< By column class, as last asked for.
  };

  /// Of the rows of `part`, from row `first` of the block.
  Narrow narrow(const Tile& part, const Block& block, std::size_t first);
  void count_failures(const Tile& tile, Narrow scores);
  void count_list(const Tile& tile, Narrow scores, bool rounded);
  void count_grid(const Tile& part, Narrow scores, bool rounded);
  void count_swapped(const Tile& tile, bool rounded);
  /// `scores` are all those of `sample` against the others from `from` on.
  void count_row(std::uint32_t sample, ScoreRun scores, std::uint32_t from, bool swapped);
  Run run_of_class(const Run& whole, std::uint32_t from, ActiveDivision& counted, std::uint32_t column_class);
  /// For each of some samples as a probe, the lowest floor of its search and of the cohorts that it is in.
  void sample_floors(std::uint32_t first, std::uint32_t count, bool swapped,
                     std::span<const ScoreKey> cohort_floors, std::vector<double>& floors) const;

  const Cohorts* cohorts_;
  Tally* tally_;
  CountingScratch* scratch_;
  RunCounter runs_;
  std::vector<ActiveDivision> divisions_;  ///< Those with something to count.
  bool swaps_;                             ///< Whether pairs are also counted with their sides swapped.
  bool screens_;
  unsigned pause_ = 0, unscreened_tiles_ = 0;  ///< Tiles to read in full, and those still left.
};

}  // namespace matchbench
