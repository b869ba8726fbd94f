// An embedding as a template: a header, its values, and an 8-bit sketch of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "matchbench/matcher.hpp"

namespace embeddings {

enum class Measure { cosine, dot, euclidean };

/// A sum over dimensions is made as this many interleaved partial sums, added up in order. Every kernel
/// keeps to that, so a pair's score has the same bits in any block and at any vector width.
inline constexpr std::size_t partial_sums = 16;

struct Header {
  double factor;  ///< A sum of products times both sides' factors is the cosine or the dot product.
  // The sketch stands for a vector v, which for the cosine is of unit length: v = step x sketch + error.
  float step, length, sketch_length, error_length;
  std::int32_t sketch_sum;
  std::array<char, 36> padding;  ///< The values start on a cache line if the template does.
};

struct Layout {
  Measure measure;
  bool wide;               ///< Values are doubles rather than floats.
  std::size_t dimensions;  ///< Padded with zeros to a multiple of `partial_sums`.

  std::size_t sketch_offset() const {
    return sizeof(Header) + dimensions * (wide ? sizeof(double) : sizeof(float));
  }
  std::size_t bytes() const { return sketch_offset() + dimensions; }

  static const Header& header(mb::Template of) { return *static_cast<const Header*>(of.data); }
  template <class Real>
  static const Real* values(mb::Template of) {
    return reinterpret_cast<const Real*>(&header(of) + 1);
  }
  const std::int8_t* sketch(mb::Template of) const {
    return static_cast<const std::int8_t*>(of.data) + sketch_offset();
  }
};

/// Asks memory for bytes that are needed soon, but not yet.
inline void prefetch(const void* start, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += 64)
    __builtin_prefetch(static_cast<const char*>(start) + at, 0, 2);
}

}  // namespace embeddings
