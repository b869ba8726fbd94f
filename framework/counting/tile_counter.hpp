// One thread's share of one system's tally.
#pragma once

#include <optional>
#include <vector>

#include "counting/sweep.hpp"

namespace matchbench {

/// Room that a thread's counters use in turn.
struct CountingScratch {
  Buffer<float> narrow, gathered;
  Buffer<std::uint32_t> priorities;
  Buffer<std::uint32_t> selection = Buffer<std::uint32_t>(longest_run + selection_slack);
  std::vector<ScoredCell> hits;
  Scratch scratch;
};

class TileCounter {
 public:
  TileCounter(const Cohorts& cohorts, Tally& tally, CountingScratch& scratch);

  /// Whether the highest scores are all that is needed, and the source can find them by themselves.
  bool screens() const { return screens_; }
  /// Reads and counts a tile that way, or in full for as long as too many scores pass.
  void screen(const Tile& tile);
  void count(const Tile& tile, const Block& block);
  /// Adds what it holds to the tally, which no other thread may be finishing into.
  void finish();

 private:
  struct Narrow {
    const float* scores;
    std::size_t stride;
  };

  ScoreKey lowest_floor() const;
  Narrow narrow(const Tile& tile, const Block& block);
  void count_failures(const Tile& tile, Narrow scores);
  void count_grid(const Tile& tile, const Block& block, Narrow scores);
  void count_list(const Tile& tile, const Block& block, Narrow scores);
  void count_one(Cell cell, ScoreKey key);
  void search_one(Cell cell, ScoreKey key);
  template <class Exact, class CellAt>
  void count_row(std::uint32_t probe, std::uint32_t first, ScoreRun run, bool swapped, const Exact& exact,
                 const CellAt& cell_at);
  template <class Exact, class CellAt>
  void count_run(std::uint32_t cohort, const ScoreRun& run, const Exact& exact, const CellAt& cell_at);
  SlotCounter& counter(std::uint32_t cohort);
  void hand_over(std::uint32_t cohort, std::size_t at_least);
  bool counts(std::uint32_t cohort) const { return tally_->kept[cohort] || !tally_->edges[cohort].empty(); }

  const Cohorts* cohorts_;
  Tally* tally_;
  CountingScratch* scratch_;
  double sign_;
  std::vector<const Division*> divisions_;  ///< Those with something to count.
  bool swaps_ = false;                      ///< Whether pairs are also counted with their sides swapped.
  bool screens_;
  unsigned pause_ = 0, unscreened_strips_ = 0;  ///< Strips to read in full, and those still left.
  std::vector<std::optional<SlotCounter>> counters_;
  std::vector<Buffer<KeptPairs::Offer>> offers_;
  std::vector<std::uint64_t> failed_;
};

}  // namespace matchbench
