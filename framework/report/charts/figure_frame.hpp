// gnuplot's commands for all that surrounds a figure's data: axes, margins, titles and the key's place.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report/charts/figure.hpp"

namespace matchbench {

inline constexpr std::size_t longest_label = 32;

struct FigureFrame {
  std::string commands;  ///< They use the variables `small_font`, `title_font` and `key_spacing`.
  double width, height;  ///< In pixels.
};

FigureFrame figure_frame(const Chart& figure, bool simulated);

/// Every byte that could mean something to gnuplot is an octal escape, so the text stays text.
std::string gnuplot_string(std::string_view text, std::size_t width = 64);

/// Where a value lies along an axis. Values that its scale cannot show lie far outside.
double axis_place(const Axis& axis, double value);

/// The traces that the key names, then what solid and dashed lines mean where a name has both.
std::vector<Trace> key_entries(const Chart& figure);

}  // namespace matchbench
