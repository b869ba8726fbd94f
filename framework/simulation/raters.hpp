// Made-up people who rate pairs of simulated faces.
#pragma once

#include <string>

#include "experiment/population_spec.hpp"
#include "model/study.hpp"

namespace matchbench {

/// Every rater rates every entry of the list `trials`, from 1 (surely the same) to 5; 1 and 2 mean "same".
/// Both of its sides have `rows` in `population`.
System simulate_raters(const std::string& name, const SimulatedRatersSpec& spec, const Pairs& trials,
                       const Samples& population, std::uint64_t seed);

}  // namespace matchbench
