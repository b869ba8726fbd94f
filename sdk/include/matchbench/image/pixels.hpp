// A decoded image, and what the decoders share. SPDX-License-Identifier: Apache-2.0
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "matchbench/plugin.hpp"

namespace mb {

/// Rows from the top, with 8 bits a channel: grey, or red, green and blue.
struct Image {
  int width = 0, height = 0, channels = 0;
  std::vector<std::uint8_t> pixels;
};

enum class Colour { as_stored = 0, grey = 1, rgb = 3 };

namespace detail {

inline void require_of_image(bool holds, const std::string& otherwise) {
  if (!holds) throw Refusal("not a readable image: " + otherwise);
}

/// Comes before any memory is taken for the pixels.
inline void check_image_size(std::int64_t width, std::int64_t height) {
  constexpr std::int64_t most = std::int64_t{1} << 28U;
  require_of_image(width > 0 && height > 0, "its header is damaged");
  require_of_image(width <= most / height, "it has over 2^28 pixels");
}

inline Image blank_image(std::int64_t width, std::int64_t height, int channels) {
  check_image_size(width, height);
  return {static_cast<int>(width), static_cast<int>(height), channels,
          std::vector<std::uint8_t>(width * height * channels)};
}

/// A value from 0 to `most` on the scale from 0 to 255.
inline std::uint8_t in_eight_bits(std::int64_t value, std::int64_t most) {
  return static_cast<std::uint8_t>((std::clamp<std::int64_t>(value, 0, most) * 255 + most / 2) / most);
}

/// With the weights that stb gives to a PNG's channels, so that all formats agree.
inline Image in_colour(Image image, Colour colour) {
  if (colour == Colour::as_stored || static_cast<int>(colour) == image.channels) return image;
  Image made = blank_image(image.width, image.height, static_cast<int>(colour));
  const auto& from = image.pixels;
  for (std::size_t i = 0; i < made.pixels.size(); ++i) {
    made.pixels[i] = colour == Colour::rgb
                         ? from[i / 3]
                         : (77 * from[3 * i] + 150 * from[3 * i + 1] + 29 * from[3 * i + 2]) / 256;
  }
  return made;
}

/// For an image with a palette, which is how BMP stores a grey one.
inline Image grey_if_colourless(Image image) {
  const auto& pixels = image.pixels;
  for (std::size_t i = 0; image.channels == 3 && i < pixels.size(); i += 3) {
    if (pixels[i] != pixels[i + 1] || pixels[i] != pixels[i + 2]) return image;
  }
  return in_colour(std::move(image), Colour::grey);
}

/// `orientation` is EXIF's and TIFF's: from 1, which is upright, to 8.
inline Image upright(Image stored, int orientation) {
  if (orientation < 2 || orientation > 8) return stored;
  const auto& [width, height, channels, pixels] = stored;
  const bool transposed = orientation > 4;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Image image = blank_image(transposed ? height : width, transposed ? width : height, channels);
  auto out = image.pixels.begin();
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const int across = transposed ? y : x;
      const int down = transposed ? x : y;
      const std::ptrdiff_t row = from_bottom ? height - 1 - down : down;
      out = std::copy_n(&pixels[(row * width + (from_right ? width - 1 - across : across)) * channels],
                        channels, out);
    }
  }
  return image;
}

}  // namespace detail
}  // namespace mb
