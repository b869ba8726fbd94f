#include "report/charts/figure.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/text.hpp"
#include "report/results/view.hpp"

namespace matchbench {

Pen nth_pen(std::size_t index) {
  // Six of Okabe and Ito's colours and two of Paul Tol's. Each later one was chosen to be far from all
  // before it, and from the last seven also under simulated protanopia, deuteranopia and tritanopia.
  constexpr std::array<std::uint32_t, 32> colours{
      0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x882255, 0x332288,
      0x8866EE, 0xAA0011, 0xAABB77, 0xFF5599, 0xBB9933, 0xFF88EE, 0x226655, 0x881188,
      0x0077FF, 0x554400, 0x55CC77, 0xAAAAAA, 0xBB7733, 0xBB77CC, 0xBB1155, 0x334488,
      0xBBAA00, 0x773300, 0xDD6666, 0x77BBBB, 0x778822, 0xBBAAFF, 0x775566, 0x6666CC};
  constexpr std::array<int, distinct_pens> symbols{7, 5, 9, 13, 11, 15, 6, 4};
  return {colours.at(index % colours.size()), symbols.at(index % symbols.size())};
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
