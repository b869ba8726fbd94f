// How each trace of one chart is drawn, and what the chart's key says.
#pragma once

#include <string>
#include <vector>

#include "report/charts/chart.hpp"

namespace matchbench {

struct TraceStyle {
  std::uint32_t colour = 0;
  std::vector<double> dashes;
  std::optional<Marker> marker;  ///< On every point, or on a few of a curve's.
  bool line = false;             ///< Whether its points are joined.
  double offset = 0;             ///< Along an axis of categories, so that traces which share one stand apart.
};

struct KeyEntry {
  std::string label;
  TraceStyle style;
};

/// One for each trace. Of two names in the key whose pens look alike, the later gets a pen that is free.
std::vector<TraceStyle> trace_styles(const Chart& chart);

/// The names of the traces, then what solid and dashed lines mean where a name has both.
std::vector<KeyEntry> key_entries(const Chart& chart);

}  // namespace matchbench
