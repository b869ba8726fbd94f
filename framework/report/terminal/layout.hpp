// Tables and paragraphs of plain text.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace matchbench {

inline constexpr std::size_t terminal_width = 100;

/// The first row is the header.
using TerminalRows = std::vector<std::vector<std::string>>;

/// Columns that do not fit go on below, with the `keys` first ones repeated. A blank line ends each part.
std::string terminal_table(TerminalRows rows, std::size_t keys);

/// Drops the last columns, but never the first after the `keys`, until the table needs no second part.
/// Gives how many columns are left.
std::size_t fit_columns(TerminalRows& rows, std::size_t keys);

/// Lines of `text` after a margin of `indent` columns, in which the first has `tag`.
std::string paragraph(const std::string& text, const std::string& tag = "", std::size_t indent = 0);

}  // namespace matchbench
