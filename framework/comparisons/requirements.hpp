// Verdicts on the experiment's `requirements`.
#pragma once

#include <functional>

#include "experiment/experiment.hpp"
#include "model/evaluation.hpp"

namespace matchbench {

/// The one-sided bounds below and above a figure, each at the requirement's confidence, had the same figure
/// come from `growth` times the subjects.
using BoundsAt = std::function<Interval(double growth)>;

/// Undecided, and still without bounds.
RequirementRow requirement_row(const RequirementSpec& spec, const std::string& system,
                               const std::string& cohort, double value);

/// Sets the bounds and the verdict of a row that has its value, its limit and its subjects. An undecided one
/// gets the further subjects that would settle it, and a note that says so.
void settle(RequirementRow& row, const BoundsAt& bounds);

/// Adds a row for each requirement, system and cohort.
void judge_requirements(const Experiment& experiment, const Evaluation& evaluation, Results& results);

}  // namespace matchbench
