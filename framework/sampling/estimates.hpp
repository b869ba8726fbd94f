// Drawing a planned sample, and estimating from one.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sampling/collected.hpp"
#include "sampling/frame.hpp"
#include "sampling/survey_estimate.hpp"

namespace matchbench::sampling {

/// By the name of a group: `all`, then each stratum, then each domain.
using GroupEstimates = std::vector<std::pair<std::string, SurveyEstimate>>;

GroupEstimates report_estimates(const Design& design, const Collected& collected, Output& output);

/// Draws from `frame` by the plan for `population`, which has its units, and attaches the list. If the
/// frame has outcomes, it also estimates from that draw and from `repeats` of them.
void report_draws(const Design& design, const DesignSpec& spec, const Frame& frame,
                  const Population& population, std::uint64_t seed, std::uint32_t repeats, Output& output);

}  // namespace matchbench::sampling
