// Cuts tiles into each cohort's runs of scores.
#pragma once

#include <mutex>
#include <vector>

#include "counting/run_counter.hpp"

namespace matchbench {

/// Room that a thread's counters use in turn.
struct CountingScratch {
  Buffer<float> narrow, transposed;
  Buffer<float> gathered = Buffer<float>(longest_run);
  Buffer<std::uint32_t> priorities = Buffer<std::uint32_t>(longest_run);
  RunCounter::Queue queue;
  std::vector<double> row_floors, column_floors;
  std::vector<ScoredCell> hits;
  Scratch scratch;
};

/// One thread's, for one system.
class TileCounter {
 public:
  TileCounter(const Cohorts& cohorts, Tally& tally, CountingScratch& scratch);

  /// Whether it can count a tile without reading all its exact scores, as `count` alone then does.
  bool takes_short_cut() const { return screens_ || tally_->error > 0; }
  void count(const Tile& tile);
  /// `block` holds the exact scores.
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

  Narrow narrow(const Tile& tile, const Block& block);
  void count_failures(const Tile& tile, Narrow scores);
  void count_list(const Tile& tile, Narrow scores, bool rounded);
  void count_grid(const Tile& tile, Narrow scores, bool rounded);
  /// `whole` has all the scores of its sample against the others from `from` on.
  void count_row(const Run& whole, std::uint32_t from);
  Run run_of_class(const Run& whole, std::uint32_t from, ActiveDivision& counted, std::uint32_t column_class);
  /// False if some cell may matter however low its score is.
  bool screen(const Tile& tile);
  void search_floors(std::uint32_t first, std::uint32_t count, std::vector<double>& floors) const;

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
