// The typeface of charts, which is built into the library, and the room that text takes in it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace matchbench {

struct Font {
  double size = 12;  ///< In pixels.
  bool bold = false;
  bool operator==(const Font&) const = default;
};

/// The TrueType file of Liberation Sans, whose letters are as wide as Arial's and Helvetica's.
std::string_view typeface_file(bool bold);

/// Whether the typeface has every letter, and setting them one after another from the left is right.
bool is_plain_text(std::string_view text);

/// In pixels. Letters that the typeface lacks are given a generous width.
double text_width(std::string_view text, Font font = {});

/// Lines no wider than `width`. Text that needs more than `most_lines` loses its middle.
std::vector<std::string> wrapped_text(std::string_view text, double width, std::size_t most_lines,
                                      Font font = {});

}  // namespace matchbench
