// Charts of the series that metrics record, drawn from their descriptions alone.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "matchbench/abi.h"
#include "report/page/charts.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// A series, and the metrics that record it. Several such metrics are drawn side by side.
struct SeriesGroup {
  SeriesInfo style;
  std::vector<const MetricInfo*> metrics;
};

SeriesInfo series_style(const MetricInfo& metric, const std::string& name) {
  const auto found = std::ranges::find(metric.series, name, &SeriesInfo::name);
  SeriesInfo style = found != metric.series.end() ? *found : SeriesInfo{.name = name, .x = {"x"}, .y = {"y"}};
  if (style.title.empty()) style.title = capitalised(output_label(name));
  if (style.heading.empty()) style.heading = style.title;
  return style;
}

std::vector<SeriesGroup> series_groups(const ResultsView& view) {
  std::vector<SeriesGroup> groups;
  std::vector<std::string> keys;
  for (const auto& metric : view.results().metric_infos) {
    for (const auto* series : view.datasets("series", {{"metric", metric.name}})) {
      const auto name = property(series->keys, "name");
      const auto place = add_distinct(keys, metric.plugin + '\n' + name);
      if (place == groups.size()) groups.push_back({series_style(metric, name)});
      auto& metrics = groups[place].metrics;
      if (metrics.empty() || metrics.back() != &metric) metrics.push_back(&metric);
    }
  }
  return groups;
}

/// A log axis runs over the positive values, and no further unless they are all the same.
void fit_log_axis(Axis& axis, const std::vector<Trace>& traces, double Point::*coordinate) {
  std::vector<double> values;
  for (const auto& trace : traces) {
    for (const auto& point : trace.points) {
      if (point.*coordinate > 0) values.push_back(point.*coordinate);
    }
  }
  if (axis.scale != Scale::log || values.empty()) return;
  axis.low = std::ranges::min(values);
  axis.high = std::max(std::ranges::max(values), 2 * axis.low);
}

/// The line on which y equals x, over the range that the two share.
Trace diagonal_of(const Chart& chart) {
  Point least{HUGE_VAL, HUGE_VAL};
  Point most{-HUGE_VAL, -HUGE_VAL};
  for (const auto& trace : chart.traces) {
    for (const auto& point : trace.points) {
      least = {std::min(least.x, point.x), std::min(least.y, point.y)};
      most = {std::max(most.x, point.x), std::max(most.y, point.y)};
    }
  }
  const double from = std::max(least.x, least.y);
  const double to = std::min(most.x, most.y);
  return {.name = "diagonal", .points = {{from, from}, {to, to}}, .dashed = true, .in_key = false};
}

std::vector<Chart> finished_panels(std::vector<Chart> charts, const SeriesInfo& style) {
  std::vector<Chart> panels;
  for (Chart& chart : charts) {
    fit_log_axes(chart);
    extend(panels, in_panels(chart));
  }
  if (style.mark == MB_MARK_AGAINST_DIAGONAL) {
    for (Chart& panel : panels) panel.traces.push_back(diagonal_of(panel));
  }
  return panels;
}

std::vector<Chart> group_charts(const ResultsView& view, const LineSet& set, const SeriesGroup& group) {
  const SeriesInfo& style = group.style;
  const bool scatter = style.mark == MB_MARK_SCATTER;
  // A scatter plot is of one system on one cohort, so it is not repeated where systems are compared.
  if (scatter && set.lines.front().system != set.lines.back().system) return {};
  const Chart frame =
      chart_of(set, style.name, style.title, described_axis(style.x), described_axis(style.y));
  const bool together = !scatter && set.lines.size() == 1;
  const bool several = group.metrics.size() > 1;
  std::vector<Chart> charts;
  for (const auto* metric : group.metrics) {
    const auto which = several && !together ? " (" + metric->name + ")" : "";
    const auto first = charts.size();
    const auto without_a_chart = together ? 0 : first;
    for (const auto& line : set.lines) {
      const auto* series =
          line_dataset(view, "series", line, {{"name", style.name}, {"metric", metric->name}});
      if (series == nullptr || (scatter && charts.size() == first + distinct_pens)) continue;
      if (scatter || charts.size() == without_a_chart) charts.emplace_back(frame).title += which;
      Chart& chart = charts.back();
      Trace& trace = chart.traces.emplace_back(line_trace(line, *series, {"x", "y"}));
      if (scatter) {
        trace.mark = Mark::scatter;
        trace.in_key = false;
        chart.name += '-' + line.label;
        chart.title = fmt::format("{}: {} on {}{}", style.title, view.title("systems", line.system),
                                  cohort_label(line.cohort), which);
      } else if (together && several) {
        trace.name = metric->name;
        trace.pen = nth_pen(chart.traces.size() - 1);
      }
    }
  }
  return finished_panels(std::move(charts), style);
}

}  // namespace

Axis described_axis(const AxisInfo& axis) {
  return {axis.label, axis.scale == MB_SCALE_LOG ? Scale::log : Scale::linear, axis.percent};
}

void fit_log_axes(Chart& chart) {
  fit_log_axis(chart.x, chart.traces, &Point::x);
  fit_log_axis(chart.y, chart.traces, &Point::y);
}

Html series_charts(const ResultsView& view, ChartList& charts, const std::vector<LineSet>& sets) {
  const auto groups = series_groups(view);
  Html markup;
  std::vector<Chart> list;
  for (auto group = groups.begin(); group != groups.end(); ++group) {
    // Beside a system's charts by cohort, its metrics of one kind share one on all pairs.
    if (!sets.empty() && sets[0].lines[0].cohort != "all" && group->metrics.size() > 1) {
      const std::string& system = sets[0].lines[0].system;
      const LineSet whole{system, view.title("systems", system), {{system, "all", system, {}}}};
      if (group->style.mark != MB_MARK_SCATTER) extend(list, group_charts(view, whole, *group));
    }
    for (const auto& set : sets) extend(list, group_charts(view, set, *group));
    if (group + 1 == groups.end() || group[1].style.heading != group->style.heading)
      markup += charts.add(group->style.heading, group->style.explanation, std::exchange(list, {}));
  }
  return markup;
}

}  // namespace matchbench
