// The experiment's samples and recorded systems, narrowed to the pairs that it asks for.
#pragma once

#include <memory>
#include <vector>

#include "experiment/experiment.hpp"
#include "model/study.hpp"
#include "protocol/align.hpp"

namespace matchbench {

/// Reads the sample table and the pair list, if any.
InputContext read_context(const Experiment& experiment);

/// The systems whose scores or ratings are in files.
std::vector<System> read_recorded_systems(const Experiment& experiment, InputContext& context);

/// What a matcher scores: the pair list, else the pairs of the first table of scores, else all pairs.
std::shared_ptr<const Pairs> pairs_to_match(const Experiment& experiment, InputContext& context,
                                            const std::vector<System>& recorded, const Location& where);

}  // namespace matchbench
