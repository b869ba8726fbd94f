// From a chart's description to its shapes.
#pragma once

#include <cstdint>

#include "report/charts/chart.hpp"
#include "report/charts/scene.hpp"

namespace matchbench {

/// `simulated` says whether the scores are.
Scene chart_scene(const Chart& chart, bool simulated);

/// The colour of a heat map's cell that lies `share` of the way along its scale.
std::uint32_t heat_colour(double share);
/// That of a cell which is zero on a log scale.
inline constexpr std::uint32_t empty_cell_colour = 0xE2E2E2;

}  // namespace matchbench
