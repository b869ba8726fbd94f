// The `strata` table, and its joining with a frame and a pilot.
#pragma once

#include "experiment/design_spec.hpp"
#include "sampling/output.hpp"
#include "sampling/population.hpp"

namespace matchbench::sampling {

/// The attributes of a design's strata: its frame's, else its pilot's.
std::vector<AttributeName> strata_attributes(const DesignSpec& spec);

/// The design's `strata` table, which must say how large the strata are if the design `needs_mix`.
Population read_strata(const DesignSpec& spec, bool needs_mix, Output& output);

/// Whether these strata have shares.
bool has_mix(const Population& population);

/// The population that a design describes. Its sizes come from the frame, else the `strata` table, else the
/// pilot's mix; its rates from what is typed, else the pilot, else the frame's outcomes.
Population describe_population(const DesignSpec& spec, const Population& typed, const Population* frame,
                               const Population* pilot, Output& output);

}  // namespace matchbench::sampling
