#include "report/charts/drawing.hpp"

#include <tbb/parallel_for.h>

#include "base/context.hpp"
#include "base/modules.hpp"
#include "report/charts/painter.hpp"

namespace matchbench {
namespace {

auto pdf_writer() {
  return reinterpret_cast<decltype(&matchbench_scene_pdf)>(
      module_function("charts/pdf", "matchbench_scene_pdf", "the writer of PDF files"));
}

}  // namespace

void check_drawing() { pdf_writer(); }

std::vector<Drawing> draw_charts(std::span<const Chart> charts, bool simulated) {
  std::vector<Drawing> drawings(charts.size());
  if (charts.empty()) return drawings;
  const auto write_pdf = pdf_writer();
  tbb::parallel_for(std::size_t{0}, charts.size(), [&](std::size_t index) {
    throw_if_cancelled();
    const Scene scene = chart_scene(charts[index], simulated);
    drawings[index].svg = scene_svg(scene);
    write_pdf(scene, drawings[index].pdf);
  });
  return drawings;
}

}  // namespace matchbench
