// New pairs, each of which stands for one or more old ones and has the best of their scores.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "protocol/score_source.hpp"

namespace matchbench {

struct Merging {
  std::shared_ptr<const Pairs> pairs;
  /// For each entry of a new list the old cells, and for each row of a new grid the old rows, as `Cell::row`.
  std::vector<Cell> members;
  std::vector<std::size_t> starts;     ///< Of each one's members, and then their end. Empty if each has one.
  std::vector<std::uint32_t> columns;  ///< The old column of each of a new grid's, rising.

  std::span<const Cell> members_of(std::size_t index) const {
    return starts.empty() ? std::span(members).subspan(index, 1)
                          : std::span(members).subspan(starts[index], starts[index + 1] - starts[index]);
  }
};

/// A new pair fails only if all of its members did. Similarity = sign x score.
std::shared_ptr<const ScoreSource> merged(std::shared_ptr<const ScoreSource> source, double sign,
                                          std::shared_ptr<const Merging> merging);

}  // namespace matchbench
