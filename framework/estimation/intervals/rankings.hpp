// The evidence of MB_NEEDS_RANKINGS.
//
// A few people in a gallery outrank many mates, so who happens to be in it matters as much as who searches.
// In a replicate, each rival among the highest non-mated pairs therefore counts as often as it is drawn.
#pragma once

#include <span>
#include <vector>

#include "estimation/probes.hpp"

namespace matchbench {

class Rankings {
 public:
  /// `counted` has a tally of ranks.
  Rankings(const Roster& roster, const Counted& counted);

  struct Scratch {
    std::vector<mb_ranking> rankings;
    std::vector<std::uint32_t> ranks;
  };
  /// One for each of `probes`. They live in `scratch`.
  const mb_ranking* evidence(std::span<const std::uint32_t> probes, const SubjectWeights& weight,
                             Scratch& scratch) const;

 private:
  struct Rival {
    std::size_t mate;  ///< The place in `ranks_` of the best mate that it beats or ties.
    std::uint32_t subject;
  };

  const Roster* roster_;
  std::vector<std::size_t> starts_;  ///< Of each probe's mates.
  std::vector<std::uint32_t> ranks_;
  std::vector<Rival> rivals_;  ///< By mate.
};

}  // namespace matchbench
