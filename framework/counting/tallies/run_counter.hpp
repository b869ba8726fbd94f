// One thread's share of one system's tally, fed with runs of scores.
#pragma once

#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "counting/tallies/matrix_counter.hpp"
#include "counting/tallies/tally.hpp"
#include "protocol/cohorts.hpp"

namespace matchbench {

/// Non-mated pairs of one tile, whose floats lie side by side.
struct Run {
  ScoreRun scores;
  /// In a grid: one sample, and the others. If `swapped`, the one is the cells' column.
  std::uint32_t sample = 0;
  const std::uint32_t* others = nullptr;
  bool swapped = false;
  /// In a list: the entries, from the tile's start.
  const std::uint16_t* offsets = nullptr;
};

/// Vector code settles most pairs from their floats, and selects the rest for an exact look.
class RunCounter {
 public:
  /// The pairs of a run that need an exact look. A thread's counters use one in turn.
  struct Selection {
    Buffer<std::uint32_t> entries = Buffer<std::uint32_t>(longest_run + selection_slack);
    Buffer<ScoreKey> keys = Buffer<ScoreKey>(longest_run);
  };

  RunCounter(const Cohorts& cohorts, Tally& tally, Selection& selection);

  /// Whether `count` has anything to do for this cohort, and whether `count_matrices` has.
  bool counts(std::uint32_t cohort) const { return tally_->cohorts[cohort].keeps() || places(cohort); }
  bool counts_matrices() const { return matrices_.has_value(); }

  /// Names the tile that the next runs are from.
  void begin(const Tile& tile, const Block& block);
  void count(std::uint32_t cohort, const Run& run);
  /// These two take runs of the cohort `all`.
  void count_matrices(const Run& run);
  void search(const Run& run);

  /// Does all that for any one cell. No cohort may keep more than its tail.
  void count_one(Cell cell, ScoreKey key);
  void count_failure(Cell cell);
  /// Adds what it holds to the tally. All threads pass the same mutex.
  void finish(std::mutex& merging);

 private:
  struct Share {
    std::optional<SlotCounter> counter;
    Buffer<KeptPairs::Offer> offers;
    Buffer<KeyedPair> windowed;
    std::uint64_t failed = 0;
  };

  bool places(std::uint32_t cohort) const {
    return !tally_->cohorts[cohort].edges.empty() && !(matrices_ && cohorts_->division_of(cohort).crossed);
  }
  SlotCounter& counter(std::uint32_t cohort);
  /// Calls `visit(position, pair)` for the first `count` of the selection.
  template <class Visit>
  void for_each_selected(const Run& run, std::size_t count, const Visit& visit) const;
  void keep(std::uint32_t cohort, KeyedPair pair, std::uint32_t priority);
  void hand_over(std::uint32_t cohort, std::size_t at_least);
  void search_one(Cell cell, ScoreKey key);

  const Cohorts* cohorts_;
  Tally* tally_;
  Selection* selection_;
  Tile tile_;
  Block block_;
  std::vector<Share> shares_;  ///< By cohort.
  std::optional<MatrixCounter> matrices_;
};

}  // namespace matchbench
