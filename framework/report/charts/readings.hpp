// The values that a reader sees on pointing at a chart.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/charts/layout.hpp"

namespace matchbench {

/// The names of the values of each reading.
std::vector<std::string> reading_axes(const Chart& chart);

/// Those of a trace's own points that are in view and far enough apart to be pointed at. `spots` are where
/// its points are drawn.
TraceReadings trace_readings(const Chart& chart, const ChartLayout& layout, const Trace& trace,
                             std::span<const Spot> spots);

}  // namespace matchbench
