#include "formats/containers/array_text.hpp"

#include <fmt/compile.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <utility>

#include "base/context.hpp"
#include "base/parallel.hpp"

namespace matchbench {
namespace {

bool is_text(const mb::Matrix& matrix) { return matrix.kind == 'S' || matrix.kind == 'U'; }

/// Without the zeros that pad it.
void append_text(std::string& out, const mb::Matrix& vector, std::size_t index) {
  const std::string_view stored(vector.data + index * vector.width, vector.width);
  if (vector.kind == 'S') return static_cast<void>(out += stored.substr(0, stored.find('\0')));
  const mb::Matrix points{stored.data(), stored.size() / 4, 1, true, 'i', 4, vector.swapped};
  for (std::size_t i = 0; i < points.rows; ++i) {
    std::int32_t point = 0;
    points.read(i, 0, 1, &point);
    if (point == 0) break;
    std::array<utf8proc_uint8_t, 4> bytes{};
    out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(point, bytes.data()));
  }
}

template <class Number>
Number number_at(const mb::Matrix& vector, std::size_t index) {
  Number number{};
  vector.read(vector.columns == 1 ? index : 0, vector.columns == 1 ? 0 : index, 1, &number);
  return number;
}

/// The shortest text that reads back as the same number of its own type, as a saved table would have it.
void append_number(std::string& out, const mb::Matrix& vector, std::size_t index) {
  const auto append = [&](auto number) {
    std::array<char, 32> text{};
    if (!std::isnan(number)) out.append(text.data(), fmt::format_to(text.data(), FMT_COMPILE("{}"), number));
  };
  if (vector.kind == 'i') return append(number_at<std::int64_t>(vector, index));
  if (vector.kind == 'u') return append(number_at<std::uint64_t>(vector, index));
  if (vector.width <= sizeof(float)) return append(number_at<float>(vector, index));
  append(number_at<double>(vector, index));
}

/// A vector whose cells are written many times.
class TextColumn {
 public:
  explicit TextColumn(const Array& vector) : vector_(&vector) {
    if (!vector.labels) return;
    const Array labels{.values = *vector.labels};
    cells_.resize(length_of(labels));
    for (std::size_t i = 0; i < cells_.size(); ++i) append_cell(cells_[i], item_text(labels, i));
  }

  void append(std::string& line, std::size_t row) const {
    if (is_text(vector_->values)) return append_cell(line, item_text(*vector_, row));
    if (!vector_->labels) return append_number(line, vector_->values, row);
    // A negative code wraps to beyond the labels.
    if (const auto code = number_at<std::size_t>(vector_->values, row); code < cells_.size())
      line += cells_[code];
  }

 private:
  const Array* vector_;
  std::vector<std::string> cells_;
};

std::string rows_text(std::span<const TextColumn> columns, std::size_t first, std::size_t end) {
  std::string text;
  for (std::size_t row = first; row < end; ++row) {
    for (const TextColumn& column : columns) {
      column.append(text, row);
      text += ',';
    }
    text.back() = '\n';
  }
  return text;
}

Mapping narrow_table_text(const mb::Matrix& matrix) {
  Array cells{.values = matrix};
  cells.values.rows *= std::exchange(cells.values.columns, 1);
  const TextColumn stored(cells);
  Mapping text;
  std::string line;
  for (std::size_t row = 0; row < matrix.rows; ++row, line.clear()) {
    for (std::size_t column = 0; column < matrix.columns; ++column) {
      stored.append(line, matrix.column_major ? column * matrix.rows + row : row * matrix.columns + column);
      line += ',';
    }
    line.back() = '\n';
    text.append(line);
  }
  return text;
}

}  // namespace

bool is_narrow_table(const Array& array) {
  constexpr std::size_t widest = 6;
  const mb::Matrix& matrix = array.values;
  return matrix.columns > 1 && matrix.columns <= widest && matrix.rows > 2 * widest;
}

bool is_numeric(const Array& array) { return !array.labels && !is_text(array.values); }

void append_cell(std::string& line, std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter == '-' || letter == '/';
  };
  if (std::ranges::all_of(text, is_plain)) return static_cast<void>(line += text);
  line += '"';
  for (const char letter : text) line.append(letter == '"' ? 2 : 1, letter);
  line += '"';
}

std::string item_text(const Array& vector, std::size_t index) {
  std::string text;
  if (vector.labels) {
    const Array labels{.values = *vector.labels};
    const auto code = number_at<std::size_t>(vector.values, index);
    return code < length_of(labels) ? item_text(labels, code) : text;
  }
  is_text(vector.values) ? append_text(text, vector.values, index)
                         : append_number(text, vector.values, index);
  return text;
}

Mapping table_text(std::span<const Array> arrays) {
  if (arrays.size() == 1 && arrays[0].name.empty() && is_narrow_table(arrays[0]))
    return narrow_table_text(arrays[0].values);
  std::vector<TextColumn> columns;
  std::string header;
  std::size_t rows = 0;
  for (const Array& array : arrays) {
    if (!is_vector(array)) continue;
    if (!columns.empty() && length_of(array) != rows) return {};
    rows = length_of(array);
    if (!columns.empty()) header += ',';
    append_cell(header, array.name);
    columns.emplace_back(array);
  }
  Mapping text;
  if (!header.empty()) text.append(header + '\n');
  // Threads write a few megabytes at a time, so that the text is never held twice.
  constexpr std::size_t piece = 8192;
  std::vector<std::string> pieces(8 * thread_count());
  for (std::size_t first = 0; first < rows; first += piece * pieces.size()) {
    throw_if_cancelled();
    for_each_index(pieces.size(), [&](std::size_t i) {
      pieces[i] = rows_text(columns, first + i * piece, std::min(rows, first + (i + 1) * piece));
    });
    for (const auto& written : pieces) text.append(written);
  }
  return text;
}

}  // namespace matchbench
