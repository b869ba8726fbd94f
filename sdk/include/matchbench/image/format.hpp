// Telling a sample's format from its first bytes. SPDX-License-Identifier: Apache-2.0
#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace mb {

/// The usual suffix of an image file that starts like this one, such as ".png"; empty if none does.
inline std::string_view image_suffix(std::string_view file) {
  using namespace std::string_view_literals;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 12> marks{{
      {"\xFF\xD8", ".jpg"},
      {"\x89PNG", ".png"},
      {"BM", ".bmp"},
      {"P5", ".pgm"},
      {"P6", ".ppm"},
      {"II*\0"sv, ".tif"},
      {"MM\0*"sv, ".tif"},
      {"II+\0"sv, ".tif"},
      {"MM\0+"sv, ".tif"},
      {"\0\0\0\x0CjP  "sv, ".jp2"},
      {"\xFF\x4F\xFF\x51", ".j2k"},
      {"\xFF\xA0", ".wsq"},
  }};
  for (const auto& [mark, suffix] : marks) {
    if (file.starts_with(mark)) return suffix;
  }
  return {};
}

}  // namespace mb
