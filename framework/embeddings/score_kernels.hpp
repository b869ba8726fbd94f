// Exact scores of embeddings, for each instruction set.
#pragma once

#include <span>

#include "base/results/cell.hpp"
#include "embeddings/embeddings.hpp"

namespace matchbench::embeddings {

struct Scale {
  double unit;    ///< A power of two, which changes no digit.
  double length;  ///< In that unit. Not finite if the values are all zero, or are not all finite.
};
/// Divides `values`, a multiple of `partial_sums`, by a unit at which no square overflows or vanishes.
Scale normalise(std::span<double> values);

void score_cells(const Layout& layout, const Side& probes, const Side& references,
                 std::span<const Cell> cells, double* scores);
/// Fills scores[probe x stride + reference].
void score_block(const Layout& layout, std::span<const Embedding> probes,
                 std::span<const Embedding> references, double* scores, std::size_t stride);

}  // namespace matchbench::embeddings
