// A pass over a few tiles tells roughly where each band will end, which spares the full pass from keeping
// many pairs only to drop them.
#include <algorithm>

#include "counting/counting.hpp"
#include "matchbench/random.hpp"

namespace matchbench {
namespace {

/// Keeps, from `share` of the pairs, somewhat more than that share of each band.
Tally pilot_tally(const Counted& counted, std::size_t cohorts, double share) {
  constexpr double margin = 1.7;
  Tally pilot(*counted.system, cohorts);
  for (std::uint32_t cohort = 0; cohort < cohorts; ++cohort) {
    auto bands = counted.needs.bands(cohort);
    if (!bands.empty() && bands.back().depth == bottomless) bands.pop_back();
    for (auto& band : bands) {
      const double expected = static_cast<double>(band.depth) * share;
      band.depth = static_cast<std::uint64_t>(margin * expected + 4 * std::sqrt(expected) + 8);
    }
    if (!bands.empty()) pilot.kept[cohort] = std::make_unique<KeptPairs>(std::move(bands));
  }
  return pilot;
}

void adopt_floors(Tally& pilot, const CountingNeeds& needs, Tally& tally) {
  for (std::uint32_t cohort = 0; cohort < pilot.kept.size(); ++cohort) {
    if (!pilot.kept[cohort]) continue;
    auto bands = needs.bands(cohort);
    const auto seen = pilot.kept[cohort]->finish();
    // Just under the score, which may be one of many ties.
    for (std::size_t b = 0; b < seen.size(); ++b) bands[b].floor = std::max(seen[b].floor, failed_key) - 1;
    tally.kept[cohort] = std::make_unique<KeptPairs>(std::move(bands));
  }
}

}  // namespace

void Counting::guess_floors(std::span<Counted* const> systems, std::span<Tally> tallies) const {
  constexpr std::uint64_t least_pairs = 1U << 20U;
  constexpr std::uint64_t least_tiles = 8;
  if (cohorts_->cohorts()[Cohorts::all].non_mated < least_pairs || tiling_.size() < 8 * least_tiles) return;
  const std::uint64_t one_in = std::min<std::uint64_t>(64, tiling_.size() / least_tiles);
  // One tile out of each `one_in` that follow each other.
  const auto chosen = [one_in](std::uint64_t tile) {
    return mb::scramble(tile / one_in + 1) % one_in == tile % one_in;
  };
  double piloted = 0;
  double cells = 0;
  for (std::uint64_t index = 0; index < tiling_.size(); ++index) {
    const auto size = static_cast<double>(tiling_[index].value_or(Tile()).size());
    cells += size;
    piloted += chosen(index) ? size : 0;
  }

  std::vector<Tally> pilots;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < systems.size(); ++i) {
    if (systems[i]->needs.metrics.empty()) continue;
    places.push_back(i);
    pilots.push_back(pilot_tally(*systems[i], tallies[i].kept.size(), piloted / cells));
  }
  sweep(*cohorts_, tiling_, pilots, threads_, chosen);
  for (std::size_t p = 0; p < pilots.size(); ++p)
    adopt_floors(pilots[p], systems[places[p]]->needs, tallies[places[p]]);
}

}  // namespace matchbench
