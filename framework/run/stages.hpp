// The stages of a run that stand before and after counting, in their order.
#pragma once

#include <deque>

#include "experiment/experiment.hpp"
#include "run/evaluation.hpp"
#include "run/metric.hpp"
#include "run/study.hpp"

namespace matchbench {

/// The sample table of `samples: {simulate: ...}`.
Samples simulate_population(const PopulationSpec& spec, std::uint64_t seed);

/// Narrows every system to the pairs that `pairs.trials` picks, if given, and adds simulated raters.
void apply_trials(const Experiment& experiment, Study& study, Results& results);

/// The groupings that the experiment's comparisons read for `system`, beyond its `cohorts`.
std::vector<std::vector<AttributeName>> compared_groupings(const Experiment& experiment,
                                                           const std::string& system);

/// Adds the comparisons, the gaps between cohorts and the best system for each cohort.
void run_comparisons(const Experiment& experiment, const Evaluation& evaluation, Results& results);

/// The groupings that are the strata of `system`'s pilots, and every attribute that those pilots read.
std::vector<std::vector<AttributeName>> piloted_groupings(const Experiment& experiment,
                                                          const std::string& system);
std::vector<AttributeName> piloted_attributes(const Experiment& experiment, const std::string& system);

/// Plans, draws and estimates. Files read are appended to `files`. Without `evaluation`, as in `plan`,
/// designs that need a pilot are only checked.
void run_designs(const Experiment& experiment, const std::deque<Metric>& metrics,
                 const Evaluation* evaluation, Results& results, std::vector<std::string>& files);

}  // namespace matchbench
