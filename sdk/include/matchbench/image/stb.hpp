// JPEG, PNG and BMP, through stb, and their EXIF orientation. SPDX-License-Identifier: Apache-2.0
#pragma once

#include <libexif/exif-data.h>
#include <libexif/exif-utils.h>
#include <stb/stb_image.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "matchbench/image/pixels.hpp"

namespace mb::detail {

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

/// Of a JPEG file, or of what `png_exif` gives.
inline int exif_orientation(std::string_view bytes) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                              static_cast<unsigned>(bytes.size())),
      exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  return entry != nullptr && entry->size >= 2
             ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get()))
             : 1;
}

/// A PNG's eXIf chunk, behind the mark that it would have in a JPEG file.
inline std::string png_exif(std::string_view file) {
  const std::string mark("Exif\0\0", 6);
  constexpr std::size_t framing = 12;  // A chunk's length, type and checksum.
  for (std::size_t at = 8; at + framing <= file.size();) {
    const std::size_t size =
        exif_get_long(reinterpret_cast<const std::uint8_t*>(&file[at]), EXIF_BYTE_ORDER_MOTOROLA);
    const std::string_view content = file.substr(at + 8, size);
    if (file.substr(at + 4, 4) == "eXIf")
      return (content.starts_with(mark) ? "" : mark) + std::string(content);
    at += framing + size;
  }
  return {};
}

/// stb takes a JPEG's grey from its luma, which is why it is told the colour.
inline Image decode_with_stb(std::string_view file, Colour colour) {
  int width = 0;
  int height = 0;
  int stored = 0;
  const int known = stbi_info_from_memory(reinterpret_cast<const std::uint8_t*>(file.data()),
                                          static_cast<int>(file.size()), &width, &height, &stored);
  require_of_image(known != 0, "its header is damaged, or it is compressed in a rare way");
  check_image_size(width, std::abs(std::int64_t{height}));  // A BMP's is negative if its rows run downwards.
  const int channels = colour != Colour::as_stored ? static_cast<int>(colour) : (stored < 3 ? 1 : 3);
  ImageReader reader{file};
  const stbi_io_callbacks calls{ImageReader::read, ImageReader::skip, ImageReader::at_end};
  const std::unique_ptr<std::uint8_t, decltype(&stbi_image_free)> pixels(
      stbi_load_from_callbacks(&calls, &reader, &width, &height, &stored, channels), stbi_image_free);
  require_of_image(!reader.cut_short, "it is cut short");
  if (!pixels)
    require_of_image(false, stbi_failure_reason() != nullptr ? stbi_failure_reason() : "it is damaged");
  return {width, height, channels, {pixels.get(), pixels.get() + std::ptrdiff_t{width} * height * channels}};
}

inline Image decode_bmp(std::string_view file) {
  constexpr std::size_t bits_at = 28;
  const bool has_palette = file.size() > bits_at && file[bits_at] <= 8;
  Image image = decode_with_stb(file, Colour::rgb);
  return has_palette ? grey_if_colourless(std::move(image)) : image;
}

}  // namespace mb::detail
