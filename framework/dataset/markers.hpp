// Numbers that matchers write in place of a score when a comparison fails.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace matchbench {

/// -1, -999, 9999 and the like.
bool is_conventional_marker(double score);

/// The highest finite score, or the lowest, if it is such a marker and lies well outside all the others.
std::optional<double> stray_marker(std::span<const double> scores, bool highest);

/// `harm` says what the marker would do as a score.
InputError marker_error(const std::string& system, double marker, std::string_view harm,
                        const Location& where);

}  // namespace matchbench
