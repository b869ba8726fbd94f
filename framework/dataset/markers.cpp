#include "dataset/markers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "dataset/notes.hpp"

namespace matchbench {

bool is_conventional_marker(double score) {
  constexpr auto markers = std::to_array<double>({-1, -9, -99, -999, -9999, -99'999, 999, 9999});
  return std::ranges::count(markers, score) != 0;
}

std::optional<double> stray_marker(std::span<const double> scores, bool highest) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const double sign = highest ? 1 : -1;
  double top = -infinity;
  for (const double score : scores) top = std::isfinite(score) ? std::max(top, sign * score) : top;
  if (!is_conventional_marker(sign * top)) return std::nullopt;
  double next = -infinity;
  double bottom = infinity;
  for (const double score : scores) {
    if (!std::isfinite(score) || sign * score == top) continue;
    next = std::max(next, sign * score);
    bottom = std::min(bottom, sign * score);
  }
  // A cosine may reach -1, and a scale may end at 999, but then other scores come close.
  const bool only_negative = !highest && top > 0 && next <= 0;
  return next > bottom && (only_negative || top - next > (next - bottom) / 4) ? std::optional(sign * top)
                                                                              : std::nullopt;
}

InputError marker_error(const std::string& system, double marker, std::string_view harm,
                        const Location& where) {
  return InputError(
      fmt::format("`{}` has scores of {}, which lie outside all its others and {}", system, marker, harm),
      where,
      fmt::format(
          "if that marks a failed comparison, state {}; if it is a score, `failure: []` (`--no-failure`)",
          setting("failure", fmt::format("{}", marker))));
}

}  // namespace matchbench
