// Making a system out of others.
#pragma once

#include <span>

#include "experiment/experiment.hpp"
#include "protocol/roster.hpp"
#include "run/machine.hpp"
#include "run/study.hpp"

namespace matchbench {

/// The pairs that the experiment, or failing that a share of `held_out`, keeps out of the evaluation.
Split split_of(const Experiment& experiment, double held_out);

/// The fusion `spec` of `inputs`, on every pair that any of them holds. It is fitted, or its model is
/// loaded, if the inputs have scores; the model is attached to `results`.
System fuse(const SystemSpec& spec, std::span<const System> inputs, const Experiment& experiment,
            const Machine& machine, Results& results);

}  // namespace matchbench
