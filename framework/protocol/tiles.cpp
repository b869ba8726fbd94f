#include "protocol/tiles.hpp"

#include <algorithm>

#include "stats/scan_kernels.hpp"

namespace matchbench {

Tiling::Tiling(const Pairs& pairs, std::uint32_t side, std::uint32_t part_size, std::size_t systems)
    : rows_(pairs.rows()),
      columns_(pairs.columns()),
      width_(part_size),
      triangle_(pairs.one_set && !pairs.listed) {
  // Small enough that all the systems' tiles stay in a core's cache.
  const auto cells = static_cast<std::uint32_t>(std::max<std::size_t>(131072 / systems, longest_run / 2));
  constexpr std::uint32_t mirrored_side = 256;
  constexpr auto widest = static_cast<std::uint32_t>(longest_run);
  if (side == 0 && triangle_) side = mirrored_side;
  if (!pairs.listed) {
    width_ = std::clamp(side != 0 ? side : columns_, 1U, widest);
    height_ = side != 0 ? width_ : std::max(cells / width_, 1U);
  }
  down_ = (std::uint64_t{rows_} + height_ - 1) / height_;
  across_ = (std::uint64_t{columns_} + width_ - 1) / width_;
}

std::optional<Tile> Tiling::operator[](std::uint64_t index) const {
  const auto row = static_cast<std::uint32_t>(index / across_ * height_);
  const auto column = static_cast<std::uint32_t>(index % across_ * width_);
  const Tile tile{row, std::min(height_, rows_ - row), column, std::min(width_, columns_ - column)};
  if (triangle_ && tile.column + tile.columns <= tile.row + 1) return std::nullopt;
  return tile;
}

}  // namespace matchbench
