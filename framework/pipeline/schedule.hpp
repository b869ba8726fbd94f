// Working out each system's cohorts and metrics, and which systems are counted together.
#pragma once

#include "counting/group.hpp"
#include "experiment/experiment.hpp"

namespace matchbench {

/// Refuses pairs that the cohorts or the metrics cannot be worked out from.
Schedule make_schedule(const Experiment& experiment, const Study& study, Registry& registry,
                       const Machine& machine, Results& results);

}  // namespace matchbench
