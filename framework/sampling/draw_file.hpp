// `draws/NAME.csv`. With a column of outcomes added, it is a table for `collected`.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/text/table.hpp"
#include "sampling/frame.hpp"

namespace matchbench::sampling {

/// `population` has the frame's units in the strata of the plan, and `drawn_from` is as in mb_units.
std::string draw_csv(const Frame& frame, const Population& population,
                     std::span<const std::vector<double>> drawn_from, std::span<const mb_pick> picks);

/// What the rows that remain of a draw's file say of the whole draw.
struct DrawRecord {
  double frame_size = undefined;
  std::vector<Stratum> strata;  ///< Those that were drawn from, with their sizes and shares.
};

/// Empty for a table that is no draw, or a draw without strata.
DrawRecord read_draw_record(const Table& table);

}  // namespace matchbench::sampling
