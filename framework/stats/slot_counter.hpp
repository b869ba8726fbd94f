// Exact counts of non-mated scores at and between given edges, without sorting them.
#pragma once

#include <cstdint>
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

  bool empty() const { return keys_.empty(); }
  std::span<const ScoreKey> keys() const { return keys_; }  ///< Rising.

 private:
  friend class SlotCounter;

  std::uint32_t bin(ScoreKey key) const { return bin_of(static_cast<float>(nearest_score(key)), binning_); }

  std::vector<ScoreKey> keys_;
  std::vector<std::uint8_t> collected_;  ///< Whether the scores just below each edge are.
  Binning binning_;
  std::vector<std::uint32_t> first_;  ///< The first edge in each bin or above it, and one entry more.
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
    const std::size_t busy = bin_run(run, work);
    for (const std::uint32_t binned : std::span(work, busy)) place(exact(binned & 0xFFFFU), binned >> 16U);
  }
  void add(ScoreKey key) { place(key, edges_->bin(key)); }

  SlotCounts finish();

 private:
  std::size_t bin_run(const ScoreRun& run, std::uint32_t* work);
  void empty_bins();

  void place(ScoreKey key, std::uint32_t bin) {
    const ScoreKey* keys = edges_->keys_.data();
    std::size_t edge = edges_->first_[bin];
    // A search without branches, which the processor could not predict.
    for (std::size_t left = edges_->first_[bin + 1] - edge; left > 1;) {
      const std::size_t half = left / 2;
      edge += keys[edge + half - 1] < key ? half : 0;
      left -= half;
    }
    const std::size_t last = edges_->keys_.size() - 1;
    edge = std::min(edge, last);
    edge += keys[edge] < key ? 1 : 0;
    const bool tied = keys[std::min(edge, last)] == key;
    ++counts_.slots[2 * edge + (tied ? 1 : 0)];
    if (edges_->collected_[edge] != 0 && !tied) counts_.collected.push_back(key);
  }

  const Edges* edges_;
  float floor_;
  std::vector<std::uint32_t> bins_;  ///< Counts, with the top bit set in a busy bin.
  std::size_t binned_ = 0;
  SlotCounts counts_;
};

}  // namespace matchbench
