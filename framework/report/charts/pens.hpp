// The colours, dashes and markers that tell the traces of a chart apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace matchbench {

/// Any so many pens in a row stay apart in greyscale and with any common colour blindness.
inline constexpr std::size_t distinct_pens = 8;

enum class Marker { circle, square, triangle, diamond, inverted_triangle, plus, cross, star };

/// How one cohort or system looks wherever it appears. The default is for everyone together.
struct Pen {
  std::uint32_t colour = 0x3A3F47;
  std::optional<Marker> marker;  ///< Each comes with a hue and a pattern of dashes.
};

/// Hues repeat after `distinct_pens`, in four shades.
Pen nth_pen(std::size_t index);

/// A pen's colour on a dark page.
std::uint32_t on_dark(std::uint32_t colour);

/// The lengths of dashes and gaps in turn, in pixels; none for a solid line.
std::vector<double> pen_dashes(const Pen& pen);

/// The colour that lies `share` of the way from one to the other.
std::uint32_t mixed_colour(std::uint32_t from, std::uint32_t to, double share);

}  // namespace matchbench
