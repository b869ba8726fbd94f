// The labels of a text matrix, as spreadsheets and data frames leave them.
#pragma once

#include <string>
#include <vector>

#include "formats/inputs.hpp"
#include "formats/text/sheet.hpp"

namespace matchbench {

struct MatrixColumns {
  std::size_t labels;        ///< The column that names the rows.
  std::size_t first, count;  ///< The columns of scores.
};

/// The rows' labels come first, after a column of row numbers, or last under a name such as `subject`.
/// A last column of remarks is passed over.
MatrixColumns matrix_columns(const Sheet& sheet);

/// Refuses a column that no row is named after and whose name says that it is not a reference's.
void refuse_stray_column(std::span<const std::string> columns, const Labels& rows, const Sheet& sheet);

/// Gives a column its row's spelling, where only case or the `X` that R puts before a digit keeps them apart.
void spell_as_rows(std::span<std::string> columns, const Labels& rows, const Sheet& sheet,
                   InputContext& context);

}  // namespace matchbench
