#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "dataset/dictionary.hpp"

namespace matchbench {

/// The sample ids of a list's two sides, numbered together. Building a dictionary of many ids costs more
/// than anything else in a join, so this one is kept for looking up the ids of the scores.
struct IdIndex {
  std::shared_ptr<const Dictionary> ids;            ///< It may be the sample table's, and hold more.
  std::array<std::vector<std::uint32_t>, 2> codes;  ///< Of each of the probes and references.
  std::array<std::vector<std::uint32_t>, 2> rows;  ///< Of each id among the probes and references, or absent.
};

}  // namespace matchbench
