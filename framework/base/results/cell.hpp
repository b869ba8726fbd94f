// Where a pair's score is.
#pragma once

#include <compare>
#include <cstdint>

namespace matchbench {

/// In a grid, the row is the probe and the column the reference. A list is laid out as a single row: its
/// entry i is {0, i}.
struct Cell {
  std::uint32_t row, column;
  auto operator<=>(const Cell&) const = default;
};

/// No sample, subject or cohort.
inline constexpr std::uint32_t no_index = 0xFFFFFFFFU;

}  // namespace matchbench
