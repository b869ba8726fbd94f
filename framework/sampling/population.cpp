#include "sampling/population.hpp"

#include <algorithm>
#include <unordered_map>

namespace matchbench::sampling {
namespace {

template <class Item>
std::vector<Item> picked_items(const std::vector<Item>& items, std::span<const std::uint32_t> rows) {
  std::vector<Item> chosen(items.empty() ? 0 : rows.size());
  for (std::size_t i = 0; i < chosen.size(); ++i) chosen[i] = items[rows[i]];
  return chosen;
}

}  // namespace

Units Units::subset(std::span<const std::uint32_t> rows) const {
  Units chosen{.strata = picked_items(strata, rows),
               .values = picked_items(values, rows),
               .weights = picked_items(weights, rows)};
  for (const auto& stage : clusters) chosen.clusters.push_back(picked_items(stage, rows));
  for (const auto& stage : drawn_from) chosen.drawn_from.push_back(picked_items(stage, rows));
  return chosen;
}

std::vector<double> Units::siblings(std::size_t stage) const {
  if (strata.empty()) return {};
  const auto& outer = parents(stage);
  const auto& own = clusters[stage];
  std::vector<double> children(std::ranges::max(outer) + std::size_t{1});
  std::vector<bool> seen(std::ranges::max(own) + std::size_t{1});
  for (std::size_t unit = 0; unit < size(); ++unit) {
    if (!seen[own[unit]]) ++children[outer[unit]];
    seen[own[unit]] = true;
  }
  return picked_items(children, outer);
}

double total_of(const std::vector<Stratum>& strata, double Stratum::*member) {
  double total = 0;
  for (const Stratum& stratum : strata) total += stratum.*member;
  return total;
}

std::vector<std::uint32_t> nested_codes(std::span<const std::uint32_t> outer,
                                        std::span<const std::uint32_t> inner) {
  std::unordered_map<std::uint64_t, std::uint32_t> seen;
  std::vector<std::uint32_t> codes(outer.size());
  for (std::size_t row = 0; row < codes.size(); ++row) {
    codes[row] = seen.try_emplace(std::uint64_t{outer[row]} << 32U | inner[row], seen.size()).first->second;
  }
  return codes;
}

}  // namespace matchbench::sampling
