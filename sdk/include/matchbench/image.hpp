// Decoding a sample as an image. Link `stb` and `exif` to use it. SPDX-License-Identifier: Apache-2.0
#pragma once

#include <libexif/exif-data.h>
#include <libexif/exif-utils.h>
#include <stb/stb_image.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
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

/// stb makes up the pixels of a file that is cut short, so its reads are watched.
struct ImageReader {
  std::string_view rest;
  bool cut_short = false;

  static ImageReader& of(void* self) { return *static_cast<ImageReader*>(self); }
  static int read(void* self, char* room, int size) {
    constexpr int look_ahead = 128;  // stb fills a buffer of this size; other reads are of what it needs.
    const auto count = static_cast<int>(of(self).rest.copy(room, size));
    of(self).rest.remove_prefix(count);
    of(self).cut_short |= size == look_ahead ? count == 0 : count < size;
    return count;
  }
  static void skip(void* self, int count) {
    of(self).rest.remove_prefix(std::min<std::size_t>(count, of(self).rest.size()));
  }
  static int at_end(void* self) { return of(self).rest.empty() ? 1 : 0; }
};

/// From 1, which is upright, to 8.
inline int exif_orientation(std::span<const std::uint8_t> file) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(file.data(), static_cast<unsigned>(file.size())), exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  const int stated = entry != nullptr && entry->size >= 2
                         ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get()))
                         : 1;
  return stated >= 1 && stated <= 8 ? stated : 1;
}

inline Image upright(const std::uint8_t* stored, int width, int height, int channels, int orientation) {
  const bool transposed = orientation > 4;
  const bool from_right = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Image image{transposed ? height : width, transposed ? width : height, channels, {}};
  image.pixels.resize(static_cast<std::size_t>(width) * height * channels);
  auto out = image.pixels.begin();
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const int across = transposed ? y : x;
      const int down = transposed ? x : y;
      const std::ptrdiff_t row = from_bottom ? height - 1 - down : down;
      out = std::copy_n(stored + (row * width + (from_right ? width - 1 - across : across)) * channels,
                        channels, out);
    }
  }
  return image;
}

}  // namespace detail

/// Decodes JPEG, PNG, or binary 8-bit PGM or PPM, turns it upright as its EXIF data says, and drops any
/// alpha. Throws a Refusal for a file that is none of these, is damaged or has over 2^28 pixels.
inline Image decode_image(mb_bytes file, Colour colour = Colour::as_stored) {
  const auto refusal = [](const std::string& why) { return Refusal("not a readable image: " + why); };
  const std::string_view text(static_cast<const char*>(file.data), file.size);
  const bool portable = text.starts_with("P5") || text.starts_with("P6");
  if (!portable && !text.starts_with("\xFF\xD8") && !text.starts_with("\x89PNG")) {
    throw refusal("it is not JPEG, PNG or binary PGM or PPM");
  }
  const std::span bytes(static_cast<const std::uint8_t*>(file.data),
                        std::min<std::size_t>(file.size, INT32_MAX));
  const auto size = static_cast<int>(bytes.size());
  int width = 0;
  int height = 0;
  int stored = 0;
  if (stbi_info_from_memory(bytes.data(), size, &width, &height, &stored) == 0 || width < 1 || height < 1) {
    throw refusal("its header is damaged");
  }
  if (std::int64_t{width} * height > std::int64_t{1} << 28U) throw refusal("it has over 2^28 pixels");
  if (portable && stbi_is_16_bit_from_memory(bytes.data(), size) != 0)
    throw refusal("save 16-bit pixels as PNG");
  const int channels = colour != Colour::as_stored ? static_cast<int>(colour) : (stored < 3 ? 1 : 3);
  detail::ImageReader reader{text};
  const stbi_io_callbacks calls{detail::ImageReader::read, detail::ImageReader::skip,
                                detail::ImageReader::at_end};
  const std::unique_ptr<std::uint8_t, decltype(&stbi_image_free)> pixels(
      stbi_load_from_callbacks(&calls, &reader, &width, &height, &stored, channels), stbi_image_free);
  if (reader.cut_short || (portable && size < std::int64_t{width} * height * stored))
    throw refusal("it is cut short");
  if (!pixels) throw refusal(stbi_failure_reason() != nullptr ? stbi_failure_reason() : "it is damaged");
  return detail::upright(pixels.get(), width, height, channels, detail::exif_orientation(bytes));
}

}  // namespace mb
