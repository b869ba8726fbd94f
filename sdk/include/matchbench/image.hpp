// Decoding a sample as an image. SPDX-License-Identifier: Apache-2.0
//
// Link `stb` and `exif` to use it. For TIFF, also define MB_IMAGE_TIFF and link `tiff`; for JPEG 2000, define
// MB_IMAGE_JPEG2000 and use pkg-config's `libopenjp2`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "matchbench/image/format.hpp"
#include "matchbench/image/pixels.hpp"
#include "matchbench/image/pnm.hpp"
#include "matchbench/image/stb.hpp"
#ifdef MB_IMAGE_TIFF
#include "matchbench/image/tiff.hpp"
#endif
#ifdef MB_IMAGE_JPEG2000
#include "matchbench/image/jpeg2000.hpp"
#endif

namespace mb {

/// Decodes JPEG, PNG, BMP, binary PGM or PPM, TIFF or JPEG 2000. It scales the pixels to 8 bits, turns the
/// image upright as its file says, and drops any alpha. Throws a Refusal for a file that is none of these, is
/// damaged or has over 2^28 pixels.
inline Image decode_image(mb_bytes file, Colour colour = Colour::as_stored) {
  using namespace detail;
  const std::string_view bytes(static_cast<const char*>(file.data), file.size);
  require_of_image(bytes.size() <= INT32_MAX, "its file is over 2 GiB");
  const std::string suffix(image_suffix(bytes));
  if (suffix == ".jpg") return upright(decode_with_stb(bytes, colour), exif_orientation(bytes));
  if (suffix == ".png") return upright(decode_with_stb(bytes, colour), exif_orientation(png_exif(bytes)));
  if (suffix == ".bmp") return in_colour(decode_bmp(bytes), colour);
  if (suffix == ".pgm" || suffix == ".ppm") return in_colour(decode_pnm(bytes), colour);
#ifdef MB_IMAGE_TIFF
  if (suffix == ".tif") return in_colour(decode_tiff(bytes), colour);
#endif
#ifdef MB_IMAGE_JPEG2000
  if (suffix == ".jp2" || suffix == ".j2k") return in_colour(decode_jpeg2000(bytes), colour);
#endif
  require_of_image(suffix.empty(), "this matcher does not read " + suffix + " files; convert them to PNG");
  throw Refusal("not a readable image: it is not JPEG, PNG, BMP, binary PGM or PPM, TIFF or JPEG 2000");
}

}  // namespace mb
