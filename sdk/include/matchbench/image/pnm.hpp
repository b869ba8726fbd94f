// Binary PGM and PPM. stb would ignore the value that their header gives to white.
// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "matchbench/image/pixels.hpp"
#include "matchbench/rate.hpp"

namespace mb::detail {

/// Takes the header's next number, and the one blank after it, off the front of `rest`.
inline std::int64_t take_pnm_number(std::string_view& rest) {
  const auto skip_to = [&](std::size_t at) { rest.remove_prefix(std::min(at, rest.size())); };
  for (skip_to(rest.find_first_not_of(" \t\r\n")); rest.starts_with('#');
       skip_to(rest.find_first_not_of(" \t\r\n"))) {
    skip_to(rest.find_first_of("\r\n"));
  }
  const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
  skip_to(digits.size() + 1);
  return parse_number<std::int64_t>(digits).value_or(0);
}

inline Image decode_pnm(std::string_view file) {
  const int channels = file.starts_with("P5") ? 1 : 3;
  std::string_view rest = file.substr(2);
  const std::int64_t width = take_pnm_number(rest);
  const std::int64_t height = take_pnm_number(rest);
  const std::int64_t white = take_pnm_number(rest);
  check_image_size(width, height);
  require_of_image(white >= 1 && white <= 65535, "its header is damaged");
  const std::size_t depth = white > 255 ? 2 : 1;
  require_of_image(rest.size() >= width * height * channels * depth, "it is cut short");
  Image image = blank_image(width, height, channels);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(rest.data());
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    const int value = depth == 2 ? 256 * bytes[2 * i] + bytes[2 * i + 1] : bytes[i];
    if (value > white) require_of_image(false, "a pixel is above the maximum in its header");
    image.pixels[i] = white == 255 ? value : in_eight_bits(value, white);
  }
  return image;
}

}  // namespace mb::detail
