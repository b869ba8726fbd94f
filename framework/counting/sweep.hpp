// One pass over the non-mated scores of several systems.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "model/study.hpp"
#include "protocol/cohorts.hpp"
#include "protocol/tiles.hpp"
#include "stats/kept_pairs.hpp"
#include "stats/search_tally.hpp"
#include "stats/slot_counter.hpp"

namespace matchbench {

/// What a pass gathers for one system, by cohort. Every part merges exactly, so neither threads, tiles
/// nor shards change it.
struct Tally {
  Tally(const System& counted, std::size_t cohorts)
      : system(&counted), kept(cohorts), edges(cohorts), slots(cohorts), failed(cohorts) {}

  const System* system;
  std::vector<std::unique_ptr<KeptPairs>> kept;  ///< Null where nothing is kept.
  std::vector<Edges> edges;
  std::vector<SlotCounts> slots;
  std::vector<std::uint64_t> failed;
  std::unique_ptr<SearchTally> searches;  ///< Or null.
};

/// Adds the tiles whose index is `chosen` to `tallies`.
void sweep(const Cohorts& cohorts, const Tiling& tiling, std::span<Tally> tallies, unsigned threads,
           const std::function<bool(std::uint64_t)>& chosen);

}  // namespace matchbench
