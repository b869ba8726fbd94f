#include "counting/group.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace matchbench {

std::vector<std::vector<std::size_t>> sharing_sets(std::span<const System* const> systems) {
  std::vector<std::size_t> set_of(systems.size());
  std::iota(set_of.begin(), set_of.end(), 0);
  std::map<const ScoreSource*, std::size_t> first_reader;
  for (std::size_t system = 0; system < systems.size(); ++system) {
    for (std::vector left{systems[system]->source.get()}; !left.empty() && left.back() != nullptr;) {
      const ScoreSource* source = left.back();
      left.pop_back();
      const auto [reader, added] = first_reader.try_emplace(source, system);
      std::ranges::replace(set_of, std::size_t{set_of[system]}, std::size_t{set_of[reader->second]});
      if (added) std::ranges::copy(source->inputs(), std::back_inserter(left));
    }
  }
  std::vector<std::vector<std::size_t>> sets(systems.size());
  for (std::size_t system = 0; system < systems.size(); ++system) sets[set_of[system]].push_back(system);
  std::erase(sets, std::vector<std::size_t>());
  return sets;
}

Tiling Group::tiling(const Machine& machine) const {
  std::uint32_t side = 0;
  for (const System* system : systems) side = std::max(side, system->source ? system->source->square() : 0);
  std::size_t together = 1;
  for (const auto& set : sharing_sets(systems)) together = std::max(together, set.size());
  return {cohorts->pairs(), machine.tile != 0 ? machine.tile : side, cohorts->part_size(), together};
}

}  // namespace matchbench
