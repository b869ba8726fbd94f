// A figure as data: what is shown, with nothing of how it is drawn.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/results.hpp"

namespace matchbench {

/// In pixels. The page shows a figure at about this size on a laptop, and at 0.7 of it on a phone.
inline constexpr double usual_figure_width = 500;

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

/// How one cohort or system looks wherever it appears. The default is for everyone together.
struct Pen {
  std::uint32_t colour = 0x3A3F47;
  int symbol = 7;  ///< As gnuplot numbers them.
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

/// Any `distinct_pens` in a row stay apart with any common colour blindness. Colours repeat after 32.
Pen nth_pen(std::size_t index);
inline constexpr std::size_t distinct_pens = 8;

/// `columns` name x and y, and then perhaps low and high.
std::vector<Point> dataset_points(const Dataset& dataset, std::vector<std::string> columns);

/// The numbers behind a figure, at full precision.
std::string figure_csv(const Chart& figure);

/// gnuplot's commands to write NUMBER.svg and NUMBER.pdf.
std::string figure_script(const Chart& figure, std::size_t number, bool simulated);

}  // namespace matchbench
