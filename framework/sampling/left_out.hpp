// Strata that a collected sample does not speak for.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "experiment/design_spec.hpp"
#include "sampling/population.hpp"

namespace matchbench::sampling {

/// Whether one of the names under `leave_out` stands for `stratum` or holds it.
bool is_left_out(const CollectedSpec& spec, const std::string& stratum);

/// The strata of `planned` that `spec` leaves out. Throws if it leaves out all or names an unknown one, or
/// if any other has no row, since the estimate would then pass for one of the whole population.
std::vector<Stratum> left_out_strata(const CollectedSpec& spec, const std::vector<Stratum>& planned,
                                     std::span<const std::string> collected);

}  // namespace matchbench::sampling
