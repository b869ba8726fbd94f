// Where the parts of a chart go. Sizes are in pixels, from the top left.
#pragma once

#include <string>
#include <vector>

#include "report/charts/chart.hpp"
#include "report/charts/scene.hpp"
#include "report/charts/styles.hpp"
#include "report/charts/ticks.hpp"

namespace matchbench {

/// Text of 12 pixels is then 10 on a phone of 390, and 7 points in one column of a paper.
inline constexpr double usual_chart_width = 420;
/// The length of the sample of a line in the key.
inline constexpr double key_sample_length = 36;

struct PlacedKeyEntry {
  Spot start;  ///< Of its sample.
  TraceStyle style;
};

struct ChartLayout {
  double width = 0, height = 0;
  Box plot, colour_bar;
  Ticks x, y, z;
  bool y_runs_down = false;        ///< As categories do.
  std::vector<SceneLabel> labels;  ///< All the text around the plot.
  std::vector<PlacedKeyEntry> key;

  double across(double value) const { return plot.left + x.share(value) * plot.width; }
  double down(double value) const {
    return plot.top + (y_runs_down ? y.share(value) : 1 - y.share(value)) * plot.height;
  }
};

/// `simulated` says whether the scores are.
ChartLayout chart_layout(const Chart& chart, bool simulated);

}  // namespace matchbench
