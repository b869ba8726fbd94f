// The order in which scores are read. It follows the samples, never the cohorts.
#pragma once

#include <cstdint>
#include <optional>

#include "protocol/score_source.hpp"

namespace matchbench {

class Tiling {
 public:
  /// Squares of `side`, or if that is 0 whatever suits stored scores. A list has stretches of `part_size`.
  Tiling(const Pairs& pairs, std::uint32_t side, std::uint32_t part_size, std::size_t systems);

  std::uint64_t size() const { return down_ * across_; }
  /// None if it lies wholly below the diagonal of one set against itself.
  std::optional<Tile> operator[](std::uint64_t index) const;
  Tile shape() const { return {0, height_, 0, width_}; }

 private:
  std::uint32_t rows_, columns_, height_ = 1, width_;
  std::uint64_t down_, across_;
  bool triangle_;
};

}  // namespace matchbench
