// The figure that a pilot learns from.
#pragma once

#include <deque>

#include "model/metric.hpp"

namespace matchbench::sampling {

struct PilotValue {
  MetricInfo metric;
  OutputInfo output;
};

/// What `spec` names, which must be a rate that subjects have a part in.
PilotValue pilot_value(const PilotSpec& spec, const std::deque<Metric>& metrics);

}  // namespace matchbench::sampling
