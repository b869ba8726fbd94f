// JPEG 2000, through OpenJPEG. SPDX-License-Identifier: Apache-2.0
#pragma once

#include <openjpeg.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string_view>

#include "matchbench/image/pixels.hpp"

namespace mb::detail {

struct Jpeg2000Source {
  std::string_view file;
  OPJ_SIZE_T at = 0;

  static Jpeg2000Source& of(void* self) { return *static_cast<Jpeg2000Source*>(self); }
  static OPJ_SIZE_T read(void* room, OPJ_SIZE_T most, void* self) {
    if (of(self).at >= of(self).file.size()) return static_cast<OPJ_SIZE_T>(-1);
    const std::size_t count = of(self).file.copy(static_cast<char*>(room), most, of(self).at);
    of(self).at += count;
    return count;
  }
  static OPJ_OFF_T skip(OPJ_OFF_T count, void* self) {
    of(self).at += count;
    return count;
  }
  static OPJ_BOOL seek(OPJ_OFF_T to, void* self) {
    of(self).at = to;
    return OPJ_TRUE;
  }
};

/// A component may have fewer samples than the image has pixels.
inline std::uint8_t jpeg2000_sample(const opj_image_comp_t& component, std::uint32_t x, std::uint32_t y) {
  const std::size_t row = std::min(y / component.dy, component.h - 1);
  const std::int64_t value = component.data[row * component.w + std::min(x / component.dx, component.w - 1)];
  const std::int64_t levels = std::int64_t{1} << component.prec;
  return in_eight_bits(value + (component.sgnd != 0 ? levels / 2 : 0), levels - 1);
}

/// By ITU-R BT.601, over the full range.
inline void ycc_to_rgb(Image& image) {
  const auto level = [](double value) { return in_eight_bits(std::lround(value), 255); };
  for (auto pixel = image.pixels.begin(); pixel != image.pixels.end(); pixel += 3) {
    const double luma = pixel[0];
    const double blue = pixel[1] - 128;
    const double red = pixel[2] - 128;
    pixel[0] = level(luma + 1.402 * red);
    pixel[1] = level(luma - 0.344136 * blue - 0.714136 * red);
    pixel[2] = level(luma + 1.772 * blue);
  }
}

inline Image image_of(const opj_image_t& decoded) {
  require_of_image(decoded.color_space != OPJ_CLRSPC_CMYK && decoded.color_space != OPJ_CLRSPC_EYCC,
                   "its colours are neither grey, RGB nor sYCC");
  Image image = blank_image(decoded.x1 - decoded.x0, decoded.y1 - decoded.y0, decoded.numcomps < 3 ? 1 : 3);
  for (int channel = 0; channel < image.channels; ++channel) {
    const opj_image_comp_t& component = decoded.comps[channel];
    require_of_image(component.data != nullptr && component.w > 0 && component.h > 0, "it is damaged");
    std::size_t at = channel;
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x, at += image.channels)
        image.pixels[at] = jpeg2000_sample(component, x, y);
    }
  }
  // A bare code stream names no colour space, but only luma and chroma are sampled at different rates.
  if (image.channels == 3 &&
      (decoded.color_space == OPJ_CLRSPC_SYCC || decoded.comps[1].dx != decoded.comps[0].dx))
    ycc_to_rgb(image);
  return image;
}

/// A JP2 file, or a bare code stream.
inline Image decode_jpeg2000(std::string_view file) {
  Jpeg2000Source source{file};
  const std::unique_ptr<opj_stream_t, decltype(&opj_stream_destroy)> stream(
      opj_stream_default_create(OPJ_TRUE), opj_stream_destroy);
  opj_stream_set_user_data(stream.get(), &source, nullptr);
  opj_stream_set_user_data_length(stream.get(), file.size());
  opj_stream_set_read_function(stream.get(), Jpeg2000Source::read);
  opj_stream_set_skip_function(stream.get(), Jpeg2000Source::skip);
  opj_stream_set_seek_function(stream.get(), Jpeg2000Source::seek);
  const std::unique_ptr<opj_codec_t, decltype(&opj_destroy_codec)> codec(
      opj_create_decompress(file.starts_with('\xFF') ? OPJ_CODEC_J2K : OPJ_CODEC_JP2), opj_destroy_codec);
  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);
  opj_setup_decoder(codec.get(), &parameters);
  opj_image_t* decoded = nullptr;
  const bool known = opj_read_header(stream.get(), codec.get(), &decoded) != OPJ_FALSE;
  const std::unique_ptr<opj_image_t, decltype(&opj_image_destroy)> owner(decoded, opj_image_destroy);
  require_of_image(known, "its header is damaged");
  check_image_size(decoded->x1 - decoded->x0, decoded->y1 - decoded->y0);
  require_of_image(opj_decode(codec.get(), stream.get(), decoded) != OPJ_FALSE &&
                       opj_end_decompress(codec.get(), stream.get()) != OPJ_FALSE,
                   "it is damaged or cut short");
  return image_of(*decoded);
}

}  // namespace mb::detail
