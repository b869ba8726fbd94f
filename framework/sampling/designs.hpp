// The `designs` stage: each entry's pilot, plan, draw and estimate, in that order.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "experiment/experiment.hpp"
#include "model/evaluation.hpp"
#include "model/metric.hpp"

namespace matchbench {

/// The groupings that are the strata of `system`'s pilots, and every attribute that those pilots read.
std::vector<std::vector<AttributeName>> piloted_groupings(const Experiment& experiment,
                                                          const std::string& system);
std::vector<AttributeName> piloted_attributes(const Experiment& experiment, const std::string& system);

/// Plans, draws and estimates. Files read are appended to `files`. Without `evaluation`, as in `plan`,
/// designs that need a pilot are only checked.
void run_designs(const Experiment& experiment, const std::deque<Metric>& metrics,
                 const Evaluation* evaluation, Results& results, std::vector<std::string>& files);

}  // namespace matchbench
