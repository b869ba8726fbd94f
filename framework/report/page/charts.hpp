// The charts of systems and cohorts.
#pragma once

#include <string>
#include <vector>

#include "report/page/chart_list.hpp"

namespace matchbench {

/// One system on one cohort, as it is named and drawn in a chart.
struct Line {
  std::string system, cohort, label;
  Pen pen;
  bool starts_group = false;  ///< In a dot plot: this row is a gap.
};

/// Lines that share charts. `name` goes into their files' names, and `title` into their titles.
struct LineSet {
  std::string name, title;
  std::vector<Line> lines;
  bool roc_only = false;
};

/// An empty chart of `kind` for these lines, whose title starts with `title`.
Chart chart_of(const LineSet& set, const std::string& kind, const std::string& title, Axis x, Axis y);
/// Null if the line has no such dataset.
const Dataset* line_dataset(const ResultsView& view, const std::string& kind, const Line& line,
                            Properties keys = {});
Trace line_trace(const Line& line, const Dataset& dataset, const std::vector<std::string>& columns);

/// Each gives a heading, an explanation and the charts for all of `sets`.
Html trade_off_charts(const ResultsView& view, ChartList& charts, const std::vector<LineSet>& sets);
Html score_charts(const ResultsView& view, ChartList& charts, const std::vector<LineSet>& sets);
Html series_charts(const ResultsView& view, ChartList& charts, const std::vector<LineSet>& sets);

/// The featured measures, with a row for each line.
Html dot_charts(const ResultsView& view, ChartList& charts, const LineSet& rows);
Html fmr_matrix_charts(const ResultsView& view, ChartList& charts, const std::string& system);

/// An axis as a plugin describes it. If it is a log axis, fit it once the chart has its traces.
Axis described_axis(const AxisInfo& axis);
void fit_log_axes(Chart& chart);
/// An axis for a measure's values.
Axis measure_axis(Measure measure);

}  // namespace matchbench
