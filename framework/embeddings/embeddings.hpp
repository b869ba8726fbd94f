// Vectors made ready for comparison. Every score of two embeddings is computed in this folder.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "protocol/pairs.hpp"

namespace matchbench::embeddings {

enum class Measure { cosine, dot, euclidean };

/// A sum over dimensions is made as this many interleaved partial sums, added up in order. Every kernel
/// keeps to that, so a pair's score has the same bits in any block and at any vector width.
inline constexpr std::size_t partial_sums = 16;

/// Rows of numbers, wherever their owner keeps them. The functions are called from many threads at once.
struct Vectors {
  std::size_t count = 0, dimensions = 0;
  bool wide = false;  ///< They need doubles rather than floats.
  std::function<void(std::size_t row, double* values)> read;
  /// Optional: a row in place, as floats or doubles, which must then outlive its use; or null.
  std::function<const void*(std::size_t row)> stored;
};

struct Layout {
  Measure measure;
  bool wide;
  std::size_t dimensions;  ///< Padded with zeros to a multiple of `partial_sums`.
};

struct Embedding {
  const void* values;
  /// A score is the sum of products, or the distance, times both sides' factors. NaN if it failed.
  double factor;
};

/// The embeddings of the probes, or of the references, by position.
using Side = std::vector<Embedding>;

class Embeddings {
 public:
  /// Reads the `needed` rows. One that is all zeros, or holds a NaN or an infinity, fails every comparison.
  Embeddings(const Vectors& vectors, Measure measure, std::span<const std::uint32_t> needed);
  Embeddings(const Embeddings&) = delete;
  Embeddings& operator=(const Embeddings&) = delete;
  ~Embeddings() = default;

  const Layout& layout() const { return layout_; }
  bool usable(std::uint32_t row) const { return !std::isnan(rows_[row].factor); }
  /// Whether all products are far from the limits of a float.
  bool fits_floats() const { return moderate_ || layout_.measure == Measure::cosine; }
  Side side(std::span<const std::uint32_t> rows) const;

 private:
  void read(const Vectors& vectors, std::span<const std::uint32_t> needed, bool in_place);

  Layout layout_;
  std::vector<double> zeros_;  ///< The values of every failed row.
  Buffer<std::byte> copies_;
  std::vector<Embedding> rows_;
  bool moderate_ = true;
};

/// The score of each entry of a list.
Buffer<double> score_list(const Layout& layout, const Side& probes, const Side& references,
                          const Pairs& list);

}  // namespace matchbench::embeddings
