// The figure that a pilot learns from, and what it says of single trials.
#pragma once

#include <deque>

#include "model/metric.hpp"

namespace matchbench::survey {

struct PilotValue {
  MetricInfo metric;
  OutputInfo output;
  bool counts_errors = false;  ///< As an FNMR does; a TMR or a rank rate counts successes.
  bool reads_rank = false;     ///< Whether a search can be an error by its rank alone.
};

/// What `spec` names, which must be a rate that subjects have a part in.
PilotValue pilot_value(const PilotSpec& spec, const std::deque<Metric>& metrics);

}  // namespace matchbench::survey
