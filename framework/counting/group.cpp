#include "counting/group.hpp"

#include <algorithm>

namespace matchbench {

Tiling Group::tiling(const Machine& machine) const {
  std::uint32_t side = 0;
  for (const System* system : systems) side = std::max(side, system->source ? system->source->square() : 0);
  return {cohorts->pairs(), machine.tile != 0 ? machine.tile : side, cohorts->part_size(), systems.size()};
}

}  // namespace matchbench
