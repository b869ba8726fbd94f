#include "report/charts/pens.hpp"

#include <array>
#include <cmath>

namespace matchbench {
namespace {

using Hues = std::array<std::uint32_t, distinct_pens>;
// Six of Okabe and Ito's colours, and two that are darker than any of those.
constexpr Hues hues_on_light{0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x664400, 0x442299};
constexpr Hues hues_on_dark{0x3D9BE0, 0xF0763A, 0x2FBF94, 0xE59BC4, 0xF5CB4E, 0xA5DDF5, 0xA08A5F, 0x9078F0};
constexpr std::array shades{0.0, -0.14, 0.12, -0.26};

std::uint32_t nth_colour(const Hues& hues, std::size_t index) {
  const double shade = shades.at(index / distinct_pens % shades.size());
  return mixed_colour(hues.at(index % distinct_pens), shade < 0 ? 0 : 0xFFFFFF, std::abs(shade));
}

}  // namespace

Pen nth_pen(std::size_t index) {
  return {nth_colour(hues_on_light, index), static_cast<Marker>(index % distinct_pens)};
}

std::uint32_t on_dark(std::uint32_t colour) {
  for (std::size_t index = 0; index < distinct_pens * shades.size(); ++index) {
    if (nth_colour(hues_on_light, index) == colour) return nth_colour(hues_on_dark, index);
  }
  return mixed_colour(colour, 0xFFFFFF, 0.8);
}

std::vector<double> pen_dashes(const Pen& pen) {
  const std::array<std::vector<double>, distinct_pens> patterns{
      {{}, {8, 2.5}, {2, 2}, {8, 2, 2, 2}, {14, 3}, {4.5, 2.5}, {8, 2, 2, 2, 2, 2}, {14, 2, 4, 2}}};
  return patterns.at(static_cast<std::size_t>(pen.marker.value_or(Marker::circle)));
}

std::uint32_t mixed_colour(std::uint32_t from, std::uint32_t to, double share) {
  std::uint32_t colour = 0;
  for (const unsigned shift : {0U, 8U, 16U}) {
    const double channel = std::lerp(double(from >> shift & 0xFFU), double(to >> shift & 0xFFU), share);
    colour |= static_cast<std::uint32_t>(std::lround(channel)) << shift;
  }
  return colour;
}

}  // namespace matchbench
