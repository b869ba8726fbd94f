// Embeddings rounded to 8 bits, whose products are four times as fast as those of floats.
//
// For vectors x and y with sketches x' and y', x.y <= x'.y' + |x - x'||y| + |x'||y - y'|. A pair whose bound
// stays below a floor cannot reach it, and need not be scored.
#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.hpp"
#include "embeddings/embeddings.hpp"
#include "protocol/score_source.hpp"

namespace matchbench::embeddings {

/// Sketches are stored and multiplied in groups of this many.
inline constexpr std::uint32_t group_size = 16;
/// References are multiplied in steps that divide this.
inline constexpr std::uint32_t widest_step = 3 * group_size;

/// One side's sketches, in the order in which this processor multiplies them, and a step of blank ones.
struct Sketches {
  std::size_t group_words = 0;
  Buffer<std::uint32_t> words;
  /// By position. `offsets` are added to a bound: NaN for a failed embedding, and for a distance minus half
  /// the squared length, so that what is bounded is minus half the squared distance.
  std::vector<float> lengths, errors, offsets;
  /// What all the roundings to float, in an exact score and in a bound, come to for two unit vectors.
  float rounding = 0;
};

/// Whether this processor has the instructions that the rest of this file needs.
bool can_sketch();

/// Room for the sketches of `count` embeddings.
Sketches blank_sketches(const Layout& layout, std::size_t count);
/// Fills one group of them. Threads may fill different groups at once.
void sketch_group(const Layout& layout, const Side& side, std::size_t group, Sketches& sketches);

/// Appends the cells of `tile` whose bounds are NaN, or reach the floor of their row or their column. It has
/// one group of probes, and whole steps of references from the start of a group. The floors start with it.
void find_reaching(const Sketches& probes, const Sketches& references, const Tile& tile,
                   const float* row_floors, const float* column_floors, std::vector<Cell>& cells);
/// Writes the bounds of all the cells of such a tile, in rows that are `stride` apart.
void write_bounds(const Sketches& probes, const Sketches& references, const Tile& tile, float* bounds,
                  std::size_t stride);

}  // namespace matchbench::embeddings
