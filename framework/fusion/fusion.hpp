// Making a system out of others.
#pragma once

#include <span>

#include "base/machine.hpp"
#include "experiment/experiment.hpp"
#include "fusion/background.hpp"
#include "model/study.hpp"

namespace matchbench {

/// The fusion `spec` of `inputs`, on every pair that any of them holds. It is fitted, or its model is
/// loaded, if the inputs have scores; the model is attached to `results`. `backgrounds` then has one
/// entry for each input if the fusion names background samples, and otherwise none.
System fuse(const SystemSpec& spec, std::span<const System> inputs,
            std::span<const BackgroundScores> backgrounds, const Experiment& experiment,
            const Machine& machine, Results& results);

}  // namespace matchbench
