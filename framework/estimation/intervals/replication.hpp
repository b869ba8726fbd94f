// Running the metrics again on each bootstrap replicate.
#pragma once

#include <span>
#include <vector>

#include "estimation/curves.hpp"
#include "estimation/intervals/resampling_units.hpp"

namespace matchbench {

/// One system's figures and curves, which replication gives their deviations.
struct Evaluated {
  Figures figures;
  std::vector<Curve> curves;
  /// Set if a replicate needed more than the kept tails: the system must be counted again, sampled.
  bool read_past_tail = false;
};

void replicate(const Cohorts& cohorts, const ResamplingUnits& units, std::uint32_t replicates,
               std::uint64_t seed, std::span<Evaluated* const> systems);

}  // namespace matchbench
