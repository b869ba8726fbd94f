// Columns of arrays as CSV. They then meet the same detection and the same rules as any table.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/arrays.hpp"
#include "formats/bytes/file_bytes.hpp"

namespace matchbench {

/// Whether it holds numbers, rather than text or the codes of labels.
bool is_numeric(const Array& array);

/// Whether it has one row or one column.
inline bool is_vector(const Array& array) { return array.values.rows == 1 || array.values.columns == 1; }
inline std::size_t length_of(const Array& vector) { return vector.values.rows * vector.values.columns; }

/// Whether it has a few columns and many rows, as a table of pairs has.
bool is_narrow_table(const Array& array);

/// Appends a cell, in quotes unless it is a plain word or number.
void append_cell(std::string& line, std::string_view text);

/// A vector's item as text. A missing value or NaN is empty.
std::string item_text(const Array& vector, std::size_t index);

/// The vectors among `arrays`, with their names as the header if they have any. Empty unless there are some
/// and all are of one length. A lone nameless array that `is_narrow_table` gives its rows.
Mapping table_text(std::span<const Array> arrays);

}  // namespace matchbench
