// Identification: who outscores each probe's mate, in memory that does not grow with the gallery.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <span>
#include <vector>

#include "stats/score_key.hpp"

namespace matchbench {

struct Search {
  ScoreKey mate = below_all;          ///< The mate's best reference; `below_all` if there is no mate.
  ScoreKey non_mate = failed_key;     ///< Everyone else's best, if there is no mate.
  std::vector<std::uint32_t> rivals;  ///< The subjects that beat or tie the mate, rising.
  bool lost = false;                  ///< The mate failed, or has too many rivals to list.
};

/// Filled from many threads at once. The result depends only on the set of pairs offered.
class SearchTally {
 public:
  /// `mates` holds each probe's `Search::mate`.
  SearchTally(std::span<const ScoreKey> mates, std::size_t most_rivals);

  /// A non-mated score below this changes nothing for `probe`.
  ScoreKey floor(std::uint32_t probe) const { return floors_[probe].load(std::memory_order_relaxed); }
  void add(std::uint32_t probe, std::uint32_t subject, ScoreKey key);
  void merge(std::span<const Search> others);

  std::vector<Search> finish() { return std::move(searches_); }

 private:
  void lose(std::uint32_t probe);

  std::size_t most_rivals_;
  std::vector<Search> searches_;
  std::vector<std::atomic<ScoreKey>> floors_;
  std::array<std::mutex, 256> locks_;
};

}  // namespace matchbench
