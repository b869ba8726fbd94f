#include "report/figure.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/text.hpp"
#include "report/view.hpp"

namespace matchbench {

Pen nth_pen(std::size_t index) {
  // Six of Okabe and Ito's colours and two of Paul Tol's.
  constexpr std::array<Pen, distinct_pens> pens{{{0x0072B2, 7},
                                                 {0xD55E00, 5},
                                                 {0x009E73, 9},
                                                 {0xCC79A7, 13},
                                                 {0xE69F00, 11},
                                                 {0x56B4E9, 15},
                                                 {0x882255, 6},
                                                 {0x332288, 4}}};
  return pens.at(index % pens.size());
}

std::vector<Point> dataset_points(const Dataset& dataset, std::vector<std::string> columns) {
  columns.resize(4);
  std::vector<Point> points(dataset_rows(dataset));
  for (std::size_t row = 0; row < points.size(); ++row) {
    const auto at = [&](std::size_t column) { return number_at(dataset, columns[column], row); };
    points[row] = {at(0), at(1), at(2), at(3)};
  }
  return points;
}

std::string figure_csv(const Chart& figure) {
  const auto cell = [](const Axis& axis, double value) {
    if (axis.categories.empty()) return csv_number(value);
    return csv_text(axis.categories.at(static_cast<std::size_t>(std::lround(value))));
  };
  const auto title = [](const Axis& axis) { return csv_text(axis.label.empty() ? "group" : axis.label); };
  const bool heat = !figure.z.label.empty();
  auto text = fmt::format("series,{},{},{}low,high\n", title(figure.x), title(figure.y),
                          heat ? title(figure.z) + ',' : "");
  for (const auto& trace : figure.traces) {
    const auto name = csv_text(trace.part.empty() ? trace.name : trace.name + ": " + trace.part);
    for (const auto& point : trace.points) {
      text +=
          fmt::format("{},{},{},{}{},{}\n", name, cell(figure.x, point.x), cell(figure.y, point.y),
                      heat ? csv_number(point.z) + ',' : "", csv_number(point.low), csv_number(point.high));
    }
  }
  return text;
}

}  // namespace matchbench
