// The tallies that must be shown every score, exactly, whatever its size.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "counting/known_scores.hpp"
#include "counting/needs.hpp"
#include "counting/tallies/mean_tally.hpp"
#include "counting/tallies/rank_tally.hpp"

namespace matchbench {

struct FullTallies {
  /// Null if no metric of the system needs any.
  static std::unique_ptr<FullTallies> start(const Cohorts& cohorts, const System& system,
                                            const CountingNeeds& needs, const KnownScores& known);

  /// From many threads at once.
  void add(const Tile& tile, const Block& block);
  void pack(Packer& packer) const;
  void merge(Unpacker& packed);

  std::map<std::string, MeanTally> means;  ///< By the metric's name.
  std::optional<RankTally> ranks;
};

}  // namespace matchbench
