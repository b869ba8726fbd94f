// The range of an axis and its ticks.
#pragma once

#include <string>
#include <vector>

#include "report/charts/chart.hpp"

namespace matchbench {

struct Tick {
  double value;
  std::string label;
};

struct Ticks {
  Scale scale = Scale::linear;
  double low = 0, high = 1;
  std::vector<Tick> marks;  ///< From low to high.

  /// How far along the axis a value lies, from 0 to 1. One that the scale cannot show lies far outside.
  double share(double value) const;
};

enum class AxisDirection { level, upright };

/// Round values over the whole of an axis of `length` pixels, with room for their labels. An end that `axis`
/// leaves open is fitted to `values`. Categories are 0, 1 and so on.
Ticks axis_ticks(const Axis& axis, std::vector<double> values, double length, AxisDirection direction);

}  // namespace matchbench
