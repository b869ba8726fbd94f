// The layout of a text table: its delimiter, header and decimal mark.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "formats/bytes/file_bytes.hpp"
#include "formats/text/numbers.hpp"
#include "formats/text/row_scanner.hpp"

namespace matchbench {

struct Sheet {
  SharedFile file;
  char delimiter = ',';
  DecimalMark mark = DecimalMark::unknown;
  std::vector<std::string> names;  ///< As spelled; empty texts where there is no header.
  bool headed = true;
  std::size_t widest = 0;                      ///< The header's fields, with the nameless ones at its end.
  std::size_t titles = 0;                      ///< Rows above the header.
  std::size_t header = 0, body = 0;            ///< Offsets.
  std::vector<std::vector<std::string>> head;  ///< The first rows of the body, of any width.

  std::string_view text() const { return file->bytes(); }
  /// See Table::find and Table::column.
  std::optional<std::size_t> find(std::string_view name) const;
  std::size_t column(std::string_view name, const Location& named_at = {}) const;

  /// A place whose line is known, from which to count.
  struct Known {
    const char* at;
    std::size_t line;
  };
  bool holds(const char* at) const {
    return !std::less()(at, text().data()) && !std::less()(text().data() + text().size(), at);
  }
  Location locate(const char* at, std::size_t width = 0, std::optional<Known> known = {}) const;
  Location locate(const Row& row, std::size_t column, std::optional<Known> known = {}) const;
  Location locate_header() const { return locate(text().data() + header); }
  /// Of the body's row with this index. It reads the table again, so it is for messages only.
  Location locate_row(std::size_t index) const;

  /// A cell's number, or NaN if it is missing. Any other text is refused with `help`.
  double number(const Row& row, std::size_t column, std::string_view help) const;
};

/// Whether a cell is a column name that the caller knows.
using KnownName = std::function<bool(std::string_view)>;

/// A table with a header, which is the row with most known names or else the first full one.
Sheet sheet_with_header(SharedFile file, const KnownName& known);
/// A table with no header, below any `#` comments, with `delimiter` if one is given.
Sheet sheet_without_header(SharedFile file, std::optional<char> delimiter = {});

/// The rows of a sheet's body, each with a cell for every column.
class BodyReader {
 public:
  explicit BodyReader(const Sheet& sheet) : BodyReader(sheet, sheet.body, sheet.text().size()) {}
  BodyReader(const Sheet& sheet, std::size_t begin, std::size_t stop)
      : sheet_(sheet), scanner_(sheet.text(), begin, stop, sheet.delimiter) {}

  /// Empty at the end. A damaged row is thrown once all before it have been given.
  std::span<const Row> next();
  std::size_t position() const { return scanner_.position(); }

 private:
  bool sound(const Row& row) const;
  [[noreturn]] void refuse(const Row& row) const;

  const Sheet& sheet_;
  RowScanner scanner_;
  const Row* damaged_ = nullptr;
};

[[noreturn]] void refuse_flaw(const Sheet& sheet, const Flaw& flaw);

}  // namespace matchbench
