// What a metric says of itself, and what is assumed where it says nothing.
#pragma once

#include <vector>

#include "base/results/results.hpp"
#include "matchbench/abi.h"

namespace matchbench {

AxisInfo axis_info(const mb_axis& axis);

/// Copies the plugin's descriptions into `metric`, whose outputs are already listed.
void read_descriptions(const mb_metric& calls, const void* self, MetricInfo& metric);

/// Fills in what is not described, as in plugins and results of release 0.1.0. Outputs that are named as
/// the SDK's are get the SDK's words; the others are called by their names.
void complete_descriptions(MetricInfo& metric);

/// Adds its name to the `condition` of each metric that would read the same as another.
void tell_apart(std::vector<MetricInfo>& metrics);

/// Says which trials the metric is over, and for transactions puts FRR and FAR in place of FNMR and FMR.
void describe_over(Over over, MetricInfo& metric);

}  // namespace matchbench
