#include "report/charts/chart.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "report/results/view.hpp"

namespace matchbench {

std::vector<Point> dataset_points(const Dataset& dataset, std::vector<std::string> columns) {
  columns.resize(4);
  std::vector<Point> points(dataset_rows(dataset));
  for (std::size_t row = 0; row < points.size(); ++row) {
    const auto at = [&](std::size_t column) { return number_at(dataset, columns[column], row); };
    points[row] = {at(0), at(1), at(2), at(3)};
  }
  return points;
}

std::string chart_csv(const Chart& chart) {
  const auto cell = [](const Axis& axis, double value) {
    if (axis.categories.empty()) return csv_number(value);
    return csv_text(axis.categories.at(static_cast<std::size_t>(std::lround(value))));
  };
  const auto title = [](const Axis& axis) { return csv_text(axis.label.empty() ? "group" : axis.label); };
  const bool heat = !chart.z.label.empty();
  auto text = fmt::format("series,{},{},{}low,high\n", title(chart.x), title(chart.y),
                          heat ? title(chart.z) + ',' : "");
  for (const auto& trace : chart.traces) {
    const auto name = csv_text(trace.part.empty() ? trace.name : trace.name + ": " + trace.part);
    for (const auto& point : trace.points) {
      text +=
          fmt::format("{},{},{},{}{},{}\n", name, cell(chart.x, point.x), cell(chart.y, point.y),
                      heat ? csv_number(point.z) + ',' : "", csv_number(point.low), csv_number(point.high));
    }
  }
  return text;
}

}  // namespace matchbench
