// Exact counts of non-mated scores at and between given edges, without sorting them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "stats/scan_kernels.hpp"
#include "stats/score_key.hpp"

namespace matchbench {

/// The keys strictly between two edges.
struct Window {
  ScoreKey low, high;
};

/// Where most non-mated similarities lie. It affects only speed.
struct Bulk {
  double low = 0, high = 0;
};

/// What is to be counted. Slot 2i holds the scores just below edge i, and slot 2i + 1 its ties.
///
/// Scores are first dropped into fine bins. Only a bin that holds an edge, or lies in a window, is
/// "busy" and has its scores placed one by one.
class Edges {
 public:
  Edges() = default;
  /// The scores inside `windows` are collected as well. `pairs` is how many will be counted.
  Edges(std::vector<ScoreKey> keys, std::span<const Window> windows, Bulk bulk, std::uint64_t pairs);

  bool empty() const { return !table_; }
  /// Rising.
  std::span<const ScoreKey> keys() const { return table_ ? table_->keys : std::span<const ScoreKey>(); }

 private:
  friend class SlotCounter;

  struct Table {
    std::vector<ScoreKey> keys;
    std::vector<float> rounded;
    bool all_floats = true;
    std::vector<std::uint8_t> collected;  ///< Whether the scores just below each edge are; empty if none.
    Binning binning;
    std::vector<std::uint32_t> first;  ///< The first edge in each bin or above it, and one entry more.

    std::uint32_t bin(ScoreKey key) const { return bin_of(static_cast<float>(nearest_score(key)), binning); }
    bool collects(std::size_t edge) const { return !collected.empty() && collected[edge] != 0; }
  };
  std::shared_ptr<const Table> table_;  ///< Copies share it, and so its place in the processor's cache.
};

struct SlotCounts {
  std::vector<std::uint64_t> slots;  ///< Slot 0, below every edge, is not counted in full.
  std::vector<ScoreKey> collected;

  void merge(const SlotCounts& other);
};

/// One thread's counts.
class SlotCounter {
 public:
  explicit SlotCounter(const Edges& edges);

  /// `exact(position)` gives a pair's key. `work` has room for a selection.
  template <class Exact>
  void add(const ScoreRun& run, const Exact& exact, std::uint32_t* work) {
    const std::size_t left = count_rounded(run, work);
    for (const std::uint32_t binned : std::span(work, left)) place(exact(binned & 0xFFFFU), binned >> 16U);
  }
  void add(ScoreKey key) { place(key, edges_->bin(key)); }

  SlotCounts finish();

 private:
  /// Counts what the rounded scores settle, and leaves the rest at the front of `work`.
  std::size_t count_rounded(const ScoreRun& run, std::uint32_t* work);
  std::size_t fill_bins(std::uint32_t* work, std::size_t count);
  void empty_bins();

  void place(ScoreKey key, std::uint32_t bin) {
    const auto& keys = edges_->keys;
    const auto found =
        std::lower_bound(keys.begin() + edges_->first[bin], keys.begin() + edges_->first[bin + 1], key);
    const auto edge = static_cast<std::size_t>(found - keys.begin());
    const bool tied = found != keys.end() && *found == key;
    ++counts_.slots[2 * edge + (tied ? 1 : 0)];
    if (!tied && edges_->collects(edge)) counts_.collected.push_back(key);
  }

  std::shared_ptr<const Edges::Table> edges_;
  std::vector<std::uint32_t> bins_;  ///< Counts, with the top bit set in a busy bin.
  std::size_t binned_ = 0, busy_ = 0;
  SlotCounts counts_;
};

}  // namespace matchbench
