// Charts as files, and as data for those who draw them by other means.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/charts/chart.hpp"

namespace matchbench {

struct Drawing {
  std::string svg, pdf;
};

/// Throws if this installation cannot draw, which is better known before a run than after it.
void check_drawing();

/// One for each chart. `simulated` says whether the scores are.
std::vector<Drawing> draw_charts(std::span<const Chart> charts, bool simulated);

/// All that the charts show and how, down to ticks and dashes; docs/reference/results.md has the keys.
std::string charts_json(std::span<const Chart> charts, bool simulated);

}  // namespace matchbench
