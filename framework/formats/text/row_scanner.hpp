// Cuts delimited text into rows of cells. Every table goes through it.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "dataset/field.hpp"

namespace matchbench {

struct Row {
  const char* start;
  const Field* cells;  ///< Unquoted and trimmed.
  std::size_t size;
  std::string_view operator[](std::size_t column) const { return cells[column]; }
};

/// Something that no table holds.
struct Flaw {
  enum Kind { none, open_quote, text_after_quote, zero_byte, long_line, many_columns };
  Kind kind = none;
  const char* at = nullptr;
};

class RowScanner {
 public:
  /// Reads the rows that start from `begin` to before `stop`; the last may run on. `text` is padded like a
  /// Mapping. A space as `delimiter` stands for any run of spaces and tabs.
  RowScanner(std::string_view text, std::size_t begin, std::size_t stop, char delimiter);

  /// The next rows that are not blank, valid until the next call. Empty at the end and at a flaw.
  std::span<const Row> next();
  /// Where the first row that has not been given starts.
  std::size_t position() const { return position_; }
  const Flaw& flaw() const { return flaw_; }
  /// Goes on from the line after the flaw.
  void skip_flaw();

 private:
  struct Quoted {
    const std::uint32_t* close;  ///< Null if the window ends first.
    bool escapes;
  };

  void scan_window();
  template <bool spaced, bool plain>
  void split(const std::uint32_t* last);
  Quoted close_quote(const std::uint32_t* open, const std::uint32_t* last);
  Field unescaped(Field field);

  std::string_view text_;
  std::size_t position_, stop_;
  char delimiter_;
  std::size_t window_;
  Flaw flaw_;
  Buffer<std::uint32_t> marks_;
  Buffer<Field> cells_;
  Buffer<Row> rows_;
  std::size_t row_count_ = 0;
  std::deque<std::string> copies_;
};

}  // namespace matchbench
