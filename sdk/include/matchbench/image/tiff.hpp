// TIFF, through libtiff. SPDX-License-Identifier: Apache-2.0
#pragma once

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "matchbench/image/pixels.hpp"

namespace mb::detail {

struct TiffSource {
  std::string_view file;
  toff_t at = 0;

  static TiffSource& of(void* self) { return *static_cast<TiffSource*>(self); }
  static toff_t size(void* self) { return of(self).file.size(); }
  static tmsize_t read(void* self, void* room, tmsize_t most) {
    const std::size_t count =
        of(self).file.copy(static_cast<char*>(room), most, std::min(of(self).at, size(self)));
    of(self).at += count;
    return static_cast<tmsize_t>(count);
  }
  static toff_t seek(void* self, toff_t offset, int from) {
    return of(self).at = offset + (from == SEEK_SET ? 0 : (from == SEEK_CUR ? of(self).at : size(self)));
  }
  static int close(void* /*self*/) { return 0; }
};

/// Its first page.
inline Image decode_tiff(std::string_view file) {
  TiffSource source{file};
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(
      TIFFClientOpen("sample", "rm", &source, TiffSource::read, TiffSource::read, TiffSource::seek,
                     TiffSource::close, TiffSource::size, nullptr, nullptr),
      TIFFClose);
  require_of_image(tiff != nullptr, "its header is damaged");
  TIFFRGBAImage reader{};
  std::array<char, 1024> reason{};
  if (TIFFRGBAImageBegin(&reader, tiff.get(), 1, reason.data()) == 0) require_of_image(false, reason.data());
  const std::unique_ptr<TIFFRGBAImage, decltype(&TIFFRGBAImageEnd)> begun(&reader, TIFFRGBAImageEnd);
  const bool grey =
      reader.photometric == PHOTOMETRIC_MINISBLACK || reader.photometric == PHOTOMETRIC_MINISWHITE;
  Image image = blank_image(reader.width, reader.height, grey ? 1 : 3);
  std::vector<std::uint32_t> colours(std::size_t{reader.width} * reader.height);
  reader.req_orientation = reader.orientation;  // libtiff can mirror an image, but not turn it.
  require_of_image(TIFFRGBAImageGet(&reader, colours.data(), reader.width, reader.height) != 0,
                   "it is damaged or cut short");
  auto out = image.pixels.begin();
  for (const std::uint32_t colour : colours) {
    for (int channel = 0; channel < image.channels; ++channel) *out++ = (colour >> (8U * channel)) & 255U;
  }
  if (reader.photometric == PHOTOMETRIC_PALETTE) image = grey_if_colourless(std::move(image));
  return upright(std::move(image), reader.orientation);
}

}  // namespace mb::detail
