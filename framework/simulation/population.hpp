// The simulated population: each sample is a point near its subject, who is near the cohort's centre.
#pragma once

#include <cstdint>

#include "experiment/population_spec.hpp"
#include "protocol/samples.hpp"

namespace matchbench {

/// The sample table of `samples: {simulate: ...}`.
Samples simulate_population(const PopulationSpec& spec, std::uint64_t seed);

}  // namespace matchbench
