// What a pass over the non-mated pairs gathers for one system.
#pragma once

#include <memory>
#include <vector>

#include "counting/tallies/full_tallies.hpp"
#include "model/study.hpp"
#include "stats/kept_pairs.hpp"
#include "stats/search_tally.hpp"
#include "stats/slot_counter.hpp"
#include "stats/window_pairs.hpp"

namespace matchbench {

/// Every part merges exactly, so neither threads, tiles nor shards change it.
struct CohortTally {
  std::unique_ptr<KeptPairs> kept;        ///< Or null.
  std::unique_ptr<WindowPairs> windowed;  ///< Or null.
  std::vector<std::uint64_t> ranks;       ///< That its windows are to find.
  Edges edges;                            ///< All the cells of FMR matrices have the same.
  SlotCounts slots;
  std::uint64_t failed = 0;

  bool keeps() const { return kept || windowed; }
};

struct Tally {
  Tally(const System& counted, std::size_t count) : system(&counted), cohorts(count) {}

  const System* system;
  std::vector<CohortTally> cohorts;
  std::unique_ptr<SearchTally> searches;  ///< Or null.
  std::shared_ptr<FullTallies> full;      ///< Or null.
};

}  // namespace matchbench
