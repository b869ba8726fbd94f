#include "counting/tallies/full_tallies.hpp"

namespace matchbench {

std::unique_ptr<FullTallies> FullTallies::start(const Cohorts& cohorts, const System& system,
                                                const CountingNeeds& needs, const KnownScores& known) {
  auto tallies = std::make_unique<FullTallies>();
  for (const Metric* metric : needs.metrics) {
    if (metric->wants(MB_NEEDS_MEANS)) tallies->means.try_emplace(metric->spec().name, cohorts, *metric);
    if (metric->wants(MB_NEEDS_RANKINGS) && !tallies->ranks)
      tallies->ranks.emplace(cohorts.roster(), system.sign, known.mated[Cohorts::all]);
  }
  return tallies->ranks || !tallies->means.empty() ? std::move(tallies) : nullptr;
}

void FullTallies::add(const Tile& tile, const Block& block) {
  for (auto& entry : means) entry.second.add(tile, block);
  if (ranks) ranks->add(tile, block);
}

void FullTallies::pack(Packer& packer) const {
  for (const auto& entry : means) entry.second.pack(packer);
  if (ranks) ranks->pack(packer);
}

void FullTallies::merge(Unpacker& packed) {
  for (auto& entry : means) entry.second.merge(packed);
  if (ranks) ranks->merge(packed);
}

}  // namespace matchbench
