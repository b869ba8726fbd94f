// Drawing figures with gnuplot.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/charts/figure.hpp"

namespace matchbench {

/// Both are empty if it could not be drawn.
struct Drawing {
  std::string svg, pdf;
};

struct Drawings {
  std::vector<Drawing> drawn;  ///< One for each figure.
  std::string fault;           ///< Why some are missing; else empty.
};

/// Draws them in two processes. A fault of gnuplot's is reported, never thrown.
Drawings draw_figures(std::span<const Chart> figures, bool simulated);

}  // namespace matchbench
