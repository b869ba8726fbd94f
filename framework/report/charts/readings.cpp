#include "report/charts/readings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// With the digits that it takes to tell places on the axis apart.
std::string axis_value_text(const Axis& axis, const Ticks& ticks, double value) {
  if (!axis.categories.empty())
    return printable(axis.categories.at(static_cast<std::size_t>(std::lround(value))));
  if (axis.percent) return percent_text(value);
  const double shared_digits = std::log10(std::abs(value) / (ticks.high - ticks.low));
  return number_text(value, 4 + static_cast<int>(std::clamp(shared_digits, 0.0, 10.0)));
}

}  // namespace

std::vector<std::string> reading_axes(const Chart& chart) {
  std::vector<std::string> axes{printable(chart.x.label), printable(chart.y.label)};
  if (!chart.z.label.empty()) axes.push_back(printable(chart.z.label));
  return axes;
}

TraceReadings trace_readings(const Chart& chart, const ChartLayout& layout, const Trace& trace,
                             std::span<const Spot> spots) {
  TraceReadings found;
  if (trace.in_key) found.name = printable(trace.part.empty() ? trace.name : trace.name + ": " + trace.part);
  const double pitch = trace.mark == Mark::curve ? 5 : trace.mark == Mark::scatter ? 10 : 1;
  std::set<std::pair<long, long>> taken;
  for (std::size_t index = 0; index < spots.size(); ++index) {
    const Point& point = trace.points[index];
    const Spot spot = spots[index];
    if (!layout.plot.holds(spot) ||
        !taken.emplace(std::lround(spot.x / pitch), std::lround(spot.y / pitch)).second)
      continue;
    PointReading reading{spot};
    const auto add = [&](const Axis& axis, const Ticks& ticks, double value, bool has_interval) {
      const auto text = [&](double number) { return axis_value_text(axis, ticks, number); };
      reading.values.push_back(
          has_interval && point.low <= point.high
              ? fmt::format("{} ({} to {})", text(value), text(point.low), text(point.high))
              : text(value));
    };
    add(chart.x, layout.x, point.x, trace.mark == Mark::dots);
    add(chart.y, layout.y, point.y, trace.mark != Mark::dots && trace.mark != Mark::cells);
    if (trace.mark == Mark::cells) add(chart.z, layout.z, point.z, true);
    found.readings.push_back(std::move(reading));
  }
  return found;
}

}  // namespace matchbench
