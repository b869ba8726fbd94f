// The non-mated pairs near a threshold that lies too deep for the kept tail.
#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "stats/scan_kernels.hpp"
#include "stats/score_key.hpp"

namespace matchbench {

/// The keys strictly between two edges.
struct Window {
  ScoreKey low, high;

  bool holds(ScoreKey key) const { return low < key && key < high; }
};

/// Collects every pair that lies in one of some windows, from many threads at once.
class WindowPairs {
 public:
  explicit WindowPairs(std::vector<Window> windows);

  std::span<const Window> windows() const { return windows_; }
  /// The windows rounded to float.
  std::span<const ScoreRange> ranges() const { return ranges_; }
  bool holds(ScoreKey key) const {
    return std::ranges::any_of(windows_, [key](Window window) { return window.holds(key); });
  }

  /// Takes pairs that it `holds`.
  void add(std::span<const KeyedPair> pairs);
  std::span<const KeyedPair> pairs() const { return pairs_; }

  void sort() { sort_falling_in_parallel(pairs_); }
  /// Most alike first, once sorted.
  std::span<const KeyedPair> inside(Window window) const;

 private:
  std::vector<Window> windows_;
  std::vector<ScoreRange> ranges_;
  std::mutex mutex_;
  Buffer<KeyedPair> pairs_;
};

}  // namespace matchbench
