// Making a system out of others.
#pragma once

#include <span>

#include "experiment/experiment.hpp"
#include "protocol/roster.hpp"
#include "run/machine.hpp"
#include "run/study.hpp"

namespace matchbench {

/// The subjects that any of `systems` learned from.
HeldOut held_out_of(std::span<const System> systems);

/// The pairs that the experiment and `held_out` keep out of the evaluation.
Split split_of(const Experiment& experiment, const HeldOut& held_out);

/// The fusion `spec` of `inputs`, on every pair that any of them holds. It is fitted, or its model is
/// loaded, if the inputs have scores; the model is attached to `results`.
System fuse(const SystemSpec& spec, std::span<const System> inputs, const Experiment& experiment,
            const Machine& machine, Results& results);

}  // namespace matchbench
