// Failure to enrol and failure to acquire: the references and the probes of which a matcher made no template.
#pragma once

#include <string>

#include "estimation/intervals/resampling_units.hpp"
#include "matching/matching.hpp"
#include "model/evaluation.hpp"

namespace matchbench {

/// Adds the metric `enrolment` or `acquisition` for each of the system's cohorts, in which a sample is by its
/// own labels. The metric is described, and so is shown and searched for gaps, only if a sample failed or the
/// experiment names it. `units` is null without intervals.
void add_failure_rates(const Experiment& experiment, const std::string& system, const Cohorts& cohorts,
                       const TriedSamples& tried, const ResamplingUnits* units, Evaluation& evaluation,
                       Results& results);

}  // namespace matchbench
