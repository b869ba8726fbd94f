// `pairs.trials`: a design picks a few pairs, and every system is evaluated on those alone.
#pragma once

#include <memory>

#include "experiment/experiment.hpp"
#include "model/study.hpp"

namespace matchbench {

/// Narrows every system to the pairs that `spec` picks, and returns those pairs.
std::shared_ptr<const Pairs> narrow_to_trials(const TrialSpec& spec, const Experiment& experiment,
                                              Study& study, Results& results);

}  // namespace matchbench
