// Retrieval: the rank of each mated reference among all that its probe is compared with.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "protocol/cohorts.hpp"
#include "protocol/score_source.hpp"
#include "stats/score_key.hpp"
#include "store/packing.hpp"

namespace matchbench {

/// Its memory grows with the mated pairs alone, and its result depends only on the set of tiles added.
class RankTally {
 public:
  /// `mated` are the evaluated mated pairs, most alike first.
  RankTally(const Roster& roster, double sign, std::span<const KeyedPair> mated);

  /// From many threads at once.
  void add(const Tile& tile, const Block& block);
  void pack(Packer& packer) const;
  void merge(Unpacker& packed);

  /// Probe p's mates are those from `starts()[p]` up to `starts()[p + 1]`.
  std::span<const std::size_t> starts() const { return starts_; }
  /// Their keys, falling.
  std::span<const ScoreKey> mates_of(std::uint32_t probe) const {
    return std::span(mates_).subspan(starts_[probe], starts_[probe + 1] - starts_[probe]);
  }
  /// As in mb_ranking.
  std::vector<std::uint32_t> ranks() const;

 private:
  struct RunScratch;

  void add_list(const Tile& tile, const Block& block);
  /// `scores` are those of `probe` against the references from `first` on.
  template <class Score>
  void add_run(std::uint32_t probe, std::uint32_t first, std::span<const Score> scores, RunScratch& scratch);
  template <class Score>
  void add_grid(const Tile& tile, const Score* scores, std::size_t stride);

  const Roster* roster_;
  double sign_;
  std::vector<std::size_t> starts_;
  std::vector<ScoreKey> mates_;  ///< Falling for each probe.
  /// Beside `mates_`: the non-mated references that beat or tie this mate, but not the one before.
  std::vector<std::atomic<std::uint32_t>> rivals_;
};

}  // namespace matchbench
