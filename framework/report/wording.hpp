// Numbers and names as people read them. The tables on disk keep full precision.
#pragma once

#include <string>
#include <string_view>

#include "report/view.hpp"

namespace matchbench {

/// Counts in full, and other numbers to `digits` significant digits. An undefined number is a dash.
std::string number_text(double value, int digits = 4);
/// Never rounded to 0% or 100% unless it is.
std::string percent_text(double rate);

/// Whether it is shown in per cent: rates are, areas such as AUC are not.
bool is_rate(Measure measure);
std::string value_text(double value, Measure measure = {});
/// `low to high`, or nothing.
std::string interval_text(const Estimate& estimate, Measure measure = {});

/// One line of text without control characters, cut to `width` letters.
std::string printable(std::string_view text, std::size_t width = std::string::npos);
std::size_t letter_count(std::string_view text);

}  // namespace matchbench
