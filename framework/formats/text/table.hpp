// A table of text with named columns, as a program or a spreadsheet saved it.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "protocol/samples.hpp"

namespace matchbench {

class Dictionary;
class FileBytes;

/// A whole table in memory. It may be compressed, use any usual delimiter and line end, and have title and
/// empty rows. Cells are unquoted and trimmed. Every fault is thrown as InputError, with its place.
class Table {
 public:
  /// `named_at` is blamed if the file cannot be opened. `expected` are column names that the table may
  /// have, which help to tell its header from a title. A table with no rows is refused.
  explicit Table(const std::string& path, const Location& named_at = {},
                 const std::vector<std::string>& expected = {});
  Table(std::shared_ptr<const FileBytes> file, const std::vector<std::string>& expected);

  std::size_t rows() const;
  /// The names as the file spells them.
  const std::vector<std::string>& columns() const;

  /// The column of this name, whatever its case, spaces and punctuation. Two such columns are an error.
  /// A number that is no name counts the columns from 1.
  std::optional<std::size_t> find(std::string_view name) const;
  /// Likewise, but its absence is an error, with a suggestion, at `named_at` or else at the header.
  std::size_t column(std::string_view name, const Location& named_at = {}) const;

  std::string_view text(std::size_t row, std::size_t column) const;
  /// Takes decimal commas, thousands separators and percentages. An empty, `NA` or NaN cell is an error.
  double number(std::size_t row, std::size_t column) const;
  /// Likewise, but such a cell gives nothing.
  std::optional<double> optional_number(std::size_t row, std::size_t column) const;
  /// 1/0, true/false, yes/no and the like; nothing for any other text.
  std::optional<bool> flag(std::size_t row, std::size_t column) const;

  /// A column of ids: texts that differ at all are distinct. Names are in order of first appearance.
  Labels ids(std::size_t column) const;
  /// Likewise, numbered by `dictionary`, which starts empty. They are not checked to be UTF-8.
  Labels texts(std::size_t column, Dictionary& dictionary) const;
  /// A column of group labels: those that differ only by case become the commonest spelling, with a warning.
  Labels labels(std::size_t column, std::vector<std::string>& warnings) const;

  Location header() const;
  Location where(std::size_t row) const;
  Location where(std::size_t row, std::size_t column) const;

 private:
  struct Content;
  std::shared_ptr<const Content> content_;
};

}  // namespace matchbench
