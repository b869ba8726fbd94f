// Mirrored pairs, which count once if they agree.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dataset/listing.hpp"
#include "formats/readers/matrices.hpp"

namespace matchbench {

struct Mirrors {
  std::uint64_t count = 0;
  bool agree = true;        ///< Every one of them, to rounding.
  std::vector<bool> later;  ///< Of a list: the second entry of each.
};

/// `twins` are those of the list's sides. The list holds no repeat.
Mirrors mirrors_in(const Listing& listing, std::span<const std::uint32_t> twins);
Mirrors mirrors_in(const Grid& grid);

/// Whether the grid's rows and columns are the same samples, in any order.
bool is_one_set(const Grid& grid);

/// Makes each one set against itself. The grid must be `is_one_set`.
void fold(Listing& listing, const Mirrors& mirrors);
void fold(Grid& grid);

/// Refuses a square matrix of which one triangle was never filled in, and warns of one that seems to
/// hold each sample against itself but is labelled by subject.
void check_square(const Grid& grid, InputContext& context);

}  // namespace matchbench
