// Remedies for text that is no table, as commands to run as they are printed.
#pragma once

#include <string>
#include <string_view>

#include "formats/text/sheet.hpp"

namespace matchbench {

/// "`FILTER < s.txt > s.txt.csv`", which leaves the file as it is.
std::string rewriting(const std::string& path, std::string_view filter);

/// How to make a table of what a program printed, such as `score=0.5 label=1` or `tensor(0.5)`, going by
/// one cell. Empty if it is of no such form.
std::string printed_form_advice(const std::string& path, std::string_view cell);
/// Likewise, going by one of the sheet's first rows.
std::string printed_form_advice(const Sheet& sheet);

/// For a sheet of a few long rows, which may be a table on its side. Empty for any other.
std::string transposing_advice(const Sheet& sheet);

}  // namespace matchbench
