// How much a cross-validated fusion's figures owe to the people that it was fitted on.
#pragma once

#include "base/machine.hpp"
#include "counting/budget.hpp"
#include "model/evaluation.hpp"

namespace matchbench {

/// Adds the variation of the fit to the replicates of each such fusion's figures, so that every comparison
/// allows for it. The bootstrap alone holds the fit still, and so finds one rule better on one seed and its
/// rival on the next.
void add_fit_variation(const Experiment& experiment, const Machine& machine, const Schedule& schedule,
                       const Budget& budget, Evaluation& evaluation);

}  // namespace matchbench
