// Embeddings rounded to whole numbers of 8 or 16 bits, whose products are four or two times as fast.
//
// For vectors x and y with sketches x' and y', |x.y - x'.y'| <= |x - x'||y| + |x'||y - y'|. So a product of
// sketches bounds a score from both sides, and only a pair for which that is not enough need be scored.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "embeddings/embeddings.hpp"
#include "protocol/score_source.hpp"

namespace matchbench::embeddings {

enum class Bits { eight, sixteen };

/// Sketches are stored and multiplied in groups of this many.
inline constexpr std::uint32_t group_size = 16;
/// `bound_products` goes on to a multiple of this many references.
inline constexpr std::uint32_t widest_step = 3 * group_size;

/// One side's sketches, in the order in which this processor multiplies them.
struct Sketches {
  Bits bits;
  std::size_t group_words;
  Buffer<std::uint32_t> words;
  /// By position. `offsets` are added to a bound: NaN for a failed embedding, and for a distance minus half
  /// the squared length, so that what is bounded is minus half the squared distance.
  std::vector<float> lengths, errors, offsets;
  /// What all the roundings to float, in an exact score and in a bound, come to for two unit vectors.
  float rounding;
};

/// Whether this processor has the instructions that the rest of this file needs.
bool can_sketch();

/// Room for the sketches of `count` embeddings.
Sketches blank_sketches(const Layout& layout, Bits bits, std::size_t count);
/// Fills one group of them. Threads may fill different groups at once.
void sketch_group(const Layout& layout, const Side& side, std::size_t group, Sketches& sketches);

enum class Bound { lower, upper };

/// Fills out[row x stride + column] for `tile`, which has one group of probes and starts at a group of
/// references.
void bound_products(const Sketches& probes, const Sketches& references, const Tile& tile, Bound bound,
                    float* out, std::size_t stride);

/// Appends the cells of such a tile whose bounds are NaN, or reach the floor of their row or their column.
/// The floors start at the tile, and go on as far as the bounds do.
void find_reaching(const float* bounds, std::size_t stride, const Tile& tile, const float* row_floors,
                   const float* column_floors, std::vector<Cell>& cells);

}  // namespace matchbench::embeddings
