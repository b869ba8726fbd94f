// Counting a schedule's batches, and estimating their figures.
#pragma once

#include <map>
#include <string>

#include "counting/budget.hpp"
#include "estimation/batch.hpp"

namespace matchbench {

/// `units` is null without intervals.
void evaluate_batches(const RunContext& context, const Budget& budget, const ResamplingUnits* units,
                      Evaluation& evaluation, std::map<std::string, SystemFindings>& findings);

}  // namespace matchbench
