// Vector scans of text. Each may read 65 bytes past its end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace matchbench {

struct Marks {
  std::size_t count;
  bool plain;  ///< There is nothing to unquote or trim: only line ends, delimiters and visible ASCII.
};

/// Writes where `text` has `delimiter`, a quote or a byte up to carriage return. `marks` needs room for 80
/// more than the size of `text`.
Marks find_marks(std::string_view text, char delimiter, std::uint32_t* marks);

/// Line feeds, and carriage returns that no line feed follows.
std::size_t count_line_ends(std::string_view text);

}  // namespace matchbench
