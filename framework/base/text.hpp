// Users' text on its way into cohort names, file names and CSV files.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace matchbench {

/// A label as it stands in a cohort's name: `%`, `&` and `=` are percent-encoded.
std::string encode_label(std::string_view label);

/// A safe file name for `name`, distinct for distinct names.
std::string file_name(std::string_view name);

/// A text cell: quoted where needed, and behind an apostrophe if a spreadsheet would run it as a formula.
std::string csv_text(std::string_view text);

/// A number's cell: the shortest text that reads back exactly, and empty for NaN.
std::string csv_number(double value);

/// A count with thousands separators, for sentences.
std::string with_commas(std::uint64_t count);

/// A name as the label of what has no other: `standard_error` as `standard error`.
std::string spaced(std::string name);

/// For a plugin's text, which may be null.
inline std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

std::string join(std::span<const std::string> parts, std::string_view separator);

}  // namespace matchbench
