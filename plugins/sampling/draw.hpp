// Random draws without replacement.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "matchbench/design.hpp"

namespace sampling {

/// Moves a simple random sample of `count` items to the front and drops the rest.
template <class Item>
void keep_random(std::vector<Item>& items, double count, mb::Random& random) {
  const std::size_t kept = std::min(items.size(), static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < kept; ++i) std::swap(items[i], items[i + random.below(items.size() - i)]);
  items.resize(kept);
}

/// A simple random sample of each stratum, or all of one that has too few.
inline std::vector<mb::Pick> draw_in_strata(const mb::Population& population, std::span<const double> sizes,
                                            mb::Random& random) {
  std::vector<mb::Pick> picks;
  auto members = population.members();
  for (std::size_t k = 0; k < members.size(); ++k) {
    const double weight = std::max(1.0, static_cast<double>(members[k].size()) / sizes[k]);
    keep_random(members[k], sizes[k], random);
    for (const auto unit : members[k]) picks.push_back({.unit = unit, .weight = weight});
  }
  return picks;
}

}  // namespace sampling
