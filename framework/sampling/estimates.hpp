// Drawing a planned sample, and estimating from one.
#pragma once

#include "sampling/inputs.hpp"

namespace matchbench::survey {

/// Reports the estimate for the whole sample, for each stratum and for each domain.
void report_estimates(const Design& design, const Collected& collected, const Output& output);

/// Draws from `frame` by the plan for `population`, which has its units, and attaches the list. If the
/// frame has outcomes, it also estimates from that draw and from `spec.repeats` of them.
void report_draws(const Design& design, const DesignSpec& spec, const Frame& frame,
                  const Population& population, std::uint64_t seed, std::uint32_t repeats,
                  const Output& output);

}  // namespace matchbench::survey
