// Numbers that matchers write in place of a score when a comparison fails.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace matchbench {

/// -1, -999, 9999 and the like, or any negative whole number.
bool may_be_marker(double score);

/// The highest finite score, or the lowest, if it is a conventional marker that lies well outside all the
/// others, or a whole number below zero where hardly any other is.
std::optional<double> stray_marker(std::span<const double> scores, bool highest);

/// Likewise, if it is a whole number to which no other score comes close, and at least three and one in 200
/// of the `non_mated` have it. Those may be an even sample.
std::optional<double> shared_marker(std::span<const double> scores, std::span<const double> non_mated,
                                    bool highest);

/// `harm` says what the markers would do as scores.
InputError marker_error(const std::string& system, const std::vector<double>& markers, std::string_view harm,
                        const Location& where);

}  // namespace matchbench
