// NumPy's .npy files, versions 1 to 3, read in place. SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "matchbench/plugin.hpp"

namespace mb {

/// A view of stored numbers. It does not own `data`.
struct Matrix {
  const char* data = nullptr;
  std::size_t rows = 0, columns = 0;
  bool flat = false;  ///< Stored with one dimension, and seen as one column.
  char kind = 'f';    ///< `f` for floating point, `i` for signed and `u` for unsigned integers.
  std::size_t width = 4;
  bool swapped = false;  ///< In the other byte order than this machine's.
  bool column_major = false;

  /// The numbers, row by row, if they are stored as this machine's `float` or `double`; else null.
  template <class Real>
  const Real* direct() const {
    const bool aligned = reinterpret_cast<std::uintptr_t>(data) % alignof(Real) == 0;
    const bool same = kind == 'f' && width == sizeof(Real) && !swapped && !column_major;
    return same && aligned ? reinterpret_cast<const Real*>(data) : nullptr;
  }

  /// Converts `count` numbers of `row`, from `column` on.
  template <class Real>
  void read(std::size_t row, std::size_t column, std::size_t count, Real* out) const {
    const char* first = data + width * (column_major ? column * rows + row : row * columns + column);
    const std::size_t step = column_major ? width * rows : width;
    const auto convert = [&]<class Stored>(Stored /*type*/) {
      std::size_t i = 0;
      // Compilers make vector code of a fixed count.
      for (std::array<Stored, 16> some{}; !swapped && !column_major && i + some.size() <= count;
           i += some.size()) {
        std::memcpy(some.data(), first + i * step, sizeof some);
        // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number
        for (std::size_t j = 0; j < some.size(); ++j) out[i + j] = static_cast<Real>(some[j]);
      }
      // NOLINTNEXTLINE(bugprone-signed-char-misuse)
      for (; i < count; ++i) out[i] = static_cast<Real>(load<Stored>(first + i * step));
    };
    const auto integers = [&]<class Signed>(Signed type) {
      kind == 'i' ? convert(type) : convert(std::make_unsigned_t<Signed>{});
    };
    if (kind == 'f') return width == 2 ? convert(Half{}) : width == 4 ? convert(float{}) : convert(double{});
    if (width <= 2) return width == 1 ? integers(std::int8_t{}) : integers(std::int16_t{});
    return width == 4 ? integers(std::int32_t{}) : integers(std::int64_t{});
  }

  double at(std::size_t row, std::size_t column) const {
    double value = 0;
    read(row, column, 1, &value);
    return value;
  }

 private:
  struct Half {
    std::uint16_t bits;
    template <class Real>
    explicit operator Real() const {
      const std::uint32_t size = bits & 0x7FFFU;
      const float special = size == 0x7C00U ? HUGE_VALF : NAN;
      const float value = size >= 0x7C00U ? special : std::bit_cast<float>(size << 13U) * 0x1p112F;
      return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) | (bits & 0x8000U) << 16U);
    }
  };

  template <class Stored>
  Stored load(const char* place) const {
    std::array<char, sizeof(Stored)> bytes{};
    std::copy_n(place, bytes.size(), bytes.begin());
    if (swapped) std::ranges::reverse(bytes);
    return std::bit_cast<Stored>(bytes);
  }
};

inline bool is_npy(std::string_view file) { return file.starts_with("\x93NUMPY"); }

namespace detail {

/// What follows `'key':` in the header's dictionary.
inline std::string_view npy_entry(std::string_view header, const std::string& key) {
  const auto name = std::min(header.find("'" + key + "'"), header.find('"' + key + '"'));
  const auto value = header.find_first_not_of(": \t\n", header.find(':', name));
  if (value == std::string_view::npos) throw Refusal("the .npy header has no `" + key + "`");
  return header.substr(value);
}

inline void npy_type(std::string_view entry, bool text, Matrix& matrix) {
  if (entry.starts_with('[')) throw Refusal("the elements are records, not plain numbers");
  const auto type = entry.substr(1, entry.find(entry[0], 1) - 1);
  const char kind = type.size() < 2 ? '?' : type[1];
  if (kind == 'O')
    throw Refusal(
        "the elements are pickled objects; save `array.astype(float)`, or `array.astype(str)` for labels");
  const bool is_text = kind == 'U' || kind == 'S';
  if (is_text && !text) throw Refusal("the element type is text, not numbers");
  matrix.kind = kind == 'b' ? 'u' : kind;
  matrix.width = kind == '?' ? 0 : parse_number<std::size_t>(type.substr(2)).value_or(0);
  if (kind == 'U') matrix.width *= 4;
  const bool known = matrix.kind == 'f' ? matrix.width > 1 : matrix.kind == 'i' || matrix.kind == 'u';
  if (is_text ? matrix.width == 0 : !known || matrix.width > 8 || !std::has_single_bit(matrix.width)) {
    throw Refusal("the element type is not an integer or a float of 16, 32 or 64 bits");
  }
  matrix.swapped = type[0] == (std::endian::native == std::endian::little ? '>' : '<');
}

inline void npy_shape(std::string_view entry, Matrix& matrix) {
  const auto end = entry.find(')');
  if (!entry.starts_with('(') || end == std::string_view::npos) throw Refusal("the .npy shape is damaged");
  std::vector<std::size_t> sizes;
  for (std::size_t at = 1; (at = entry.find_first_not_of(", L", at)) < end;) {
    const auto stop = entry.find_first_of(", L)", at);
    const auto size = parse_number<std::size_t>(entry.substr(at, stop - at));
    if (!size) throw Refusal("the .npy shape is damaged");
    sizes.push_back(*size);
    at = stop;
  }
  // Results that were stacked one at a time have a shape such as (n, 1, 512).
  if (sizes.size() == 3 && sizes[1] == 1) sizes.erase(sizes.begin() + 1);
  if (sizes.empty()) sizes = {1};
  if (sizes.size() > 2) {
    throw Refusal("shape " + std::string(entry.substr(0, end + 1)) + " is not a matrix");
  }
  matrix.flat = sizes.size() == 1;
  matrix.rows = sizes[0];
  matrix.columns = matrix.flat ? 1 : sizes[1];
}

}  // namespace detail

/// Points `matrix` at `bytes`, which must be exactly its numbers.
inline void attach(Matrix& matrix, std::string_view bytes) {
  const Wide cells = Wide{matrix.rows} * matrix.columns;
  if (cells > SIZE_MAX / matrix.width) throw Refusal("the shape in the header is impossibly large");
  const std::size_t promised = static_cast<std::size_t>(cells) * matrix.width;
  if (bytes.size() < promised) {
    throw Refusal("the file is cut short: " + std::to_string(promised) + " data bytes promised, " +
                  std::to_string(bytes.size()) + " present");
  }
  if (bytes.size() > promised) {
    throw Refusal(std::to_string(bytes.size() - promised) + " bytes follow the array; save one array a file");
  }
  matrix.data = bytes.data();
}

/// The array of one or two dimensions, possibly empty, that is all of `file`. Throws Refusal with the cause.
/// With `text`, its `kind` may also be NumPy's `S` or `U`, which `read` does not convert.
inline Matrix parse_npy(std::string_view file, bool text = false) {
  if (!is_npy(file) || file.size() < 12) throw Refusal("this is not a .npy file");
  if (file[6] < 1 || file[6] > 3) throw Refusal("only versions 1 to 3 of the .npy format are known");
  const std::size_t start = file[6] == 1 ? 10 : 12;
  std::size_t length = 0;
  for (std::size_t i = start; i > 8; --i) length = length << 8U | static_cast<unsigned char>(file[i - 1]);
  if (length > file.size() - start) throw Refusal("the file is cut short inside its header");
  const auto header = file.substr(start, length);
  Matrix matrix;
  detail::npy_type(detail::npy_entry(header, "descr"), text, matrix);
  detail::npy_shape(detail::npy_entry(header, "shape"), matrix);
  const auto order = detail::npy_entry(header, "fortran_order");
  matrix.column_major = order.starts_with("True");
  if (!matrix.column_major && !order.starts_with("False")) throw Refusal("the .npy order is damaged");
  attach(matrix, file.substr(start + length));
  return matrix;
}

}  // namespace mb
