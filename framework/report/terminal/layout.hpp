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

/// Drops the columns that would not fit beside those before them, but never the first after the `keys`.
/// Gives the places that the others had.
std::vector<std::size_t> fit_columns(TerminalRows& rows, std::size_t keys);

/// Lines of `text` after a margin of `indent` columns, in which the first has `tag`.
std::string paragraph(const std::string& text, const std::string& tag = "", std::size_t indent = 0);

}  // namespace matchbench
