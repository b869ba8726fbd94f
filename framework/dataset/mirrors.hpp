// Mirrored pairs, which count once if they agree.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dataset/listing.hpp"
#include "dataset/matrix_scores.hpp"

namespace matchbench {

/// A column by which a table says what would otherwise be inferred from its pairs: that they are of one set
/// against itself, or that every row counts, with its sides as they stand. Saved scores have it.
inline constexpr auto pairing_column = "pairs_are";
inline constexpr auto one_set_pairing = "one_set";
inline constexpr auto listed_pairing = "as_listed";

struct Mirrors {
  std::uint64_t count = 0;
  bool agree = true;        ///< Every one of them, to rounding.
  std::vector<bool> later;  ///< Of a list: the second entry of each.
  /// Of a list that has none: whether it is one set against itself, with each pair listed one way only. Most
  /// samples then stand on both sides, and it holds most of the pairs among the samples that it connects.
  bool triangle = false;
};

/// `twins` are those of the list's sides. The list holds no repeat.
Mirrors mirrors_in(const Listing& listing, std::span<const std::uint32_t> twins);
Mirrors mirrors_in(const Grid& grid);

/// Whether the grid's rows and columns are the same samples, in any order.
bool is_one_set(const Grid& grid);

/// Makes each one set against itself. The grid must be `is_one_set`.
void fold(Listing& listing, const Mirrors& mirrors, std::vector<std::uint32_t> twins);
void fold(Grid& grid);

/// Refuses a square matrix of which one triangle was never filled in. A symmetric one that is labelled by
/// subject holds each sample against itself, unless the user has said `labels: subjects`: its rows then get
/// ids.
void check_square(Grid& grid, bool labels_stated);

}  // namespace matchbench
