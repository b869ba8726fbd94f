// A chart as data: what is shown, with nothing of how it is drawn.
#pragma once

#include <string>
#include <vector>

#include "base/results/results.hpp"
#include "report/charts/pens.hpp"

namespace matchbench {

enum class Scale { linear, log, probit };

struct Axis {
  std::string label;
  Scale scale = Scale::linear;
  bool percent = false;
  double low = undefined, high = undefined;  ///< Undefined to follow the data.
  std::vector<std::string> categories;       ///< If given, values are places in this list.
};

enum class Mark {
  curve,    ///< A line, with a band where it has intervals.
  joined,   ///< Points with upright intervals, joined by a line.
  dots,     ///< Points with level intervals.
  scatter,  ///< Many small points.
  bars,     ///< Level bars from zero.
  cells,    ///< A heat map of `z`.
};

struct Point {
  double x, y;
  double low = undefined, high = undefined;  ///< Of x for `dots`, else of y.
  double z = undefined;
};

struct Trace {
  std::string name;
  std::string part;  ///< Where one name has several traces, which this is.
  Mark mark = Mark::curve;
  Pen pen;
  std::vector<Point> points;
  bool dashed = false;
  bool in_key = true;
  double thin_below = 0;  ///< Up to this x, a curve rests on few errors.
};

struct Chart {
  std::string name;  ///< Of its files, before the extension.
  std::string title;
  /// What a caller picks it by: `det`, `roc`, `density`, a series' name and so on; and the one system and
  /// the grouping that it shows, where it has those.
  std::string kind, system, grouping;
  Axis x, y, z;
  std::vector<Trace> traces;
  double unresolved_below = 0;  ///< The x below which nothing can be measured.
  bool from_scores = true;      ///< If not, simulated scores do not make it simulated.
};

/// `columns` name x and y, and then perhaps low and high.
std::vector<Point> dataset_points(const Dataset& dataset, std::vector<std::string> columns);

/// The numbers behind a chart, at full precision.
std::string chart_csv(const Chart& chart);

}  // namespace matchbench
