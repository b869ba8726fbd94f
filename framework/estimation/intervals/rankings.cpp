#include "estimation/intervals/rankings.hpp"

#include <algorithm>

namespace matchbench {

Rankings::Rankings(const Roster& roster, const Counted& counted)
    : roster_(&roster),
      starts_(counted.full->ranks->starts().begin(), counted.full->ranks->starts().end()),
      ranks_(counted.full->ranks->ranks()) {
  const Pairs& pairs = roster.pairs();
  if (!counted.needs.sampled || !pairs.has_subjects()) return;
  const auto add = [&](std::uint32_t probe, std::uint32_t reference, ScoreKey key) {
    const auto mates = counted.full->ranks->mates_of(probe);
    const auto beaten = std::ranges::lower_bound(mates, key, std::greater());
    if (beaten != mates.end() && *beaten != failed_key)
      rivals_.push_back({starts_[probe] + (beaten - mates.begin()), roster.references.subjects[reference]});
  };
  for (const auto& [cell, key] : counted.rocs[Cohorts::all].subsamples().front().pairs) {
    add(pairs.probe_of(cell), pairs.reference_of(cell), key);
    if (pairs.one_set) add(pairs.reference_of(cell), pairs.probe_of(cell), key);
  }
  std::ranges::sort(rivals_, {}, &Rival::mate);
}

const mb_ranking* Rankings::evidence(std::span<const std::uint32_t> probes, const SubjectWeights& weight,
                                     Scratch& scratch) const {
  const bool exact = weight.weights == nullptr || rivals_.empty();
  if (!exact) scratch.ranks.resize(ranks_.size());
  scratch.rankings.clear();
  for (const auto probe : probes) {
    const bool moves = !exact && weight(roster_->probes.subjects[probe]) > 0;
    const std::size_t first = starts_[probe];
    scratch.rankings.push_back({(moves ? scratch.ranks : ranks_).data() + first, starts_[probe + 1] - first});
    if (!moves) continue;
    auto rival = std::ranges::lower_bound(rivals_, first, {}, &Rival::mate);
    std::int64_t shift = 0;
    for (std::size_t mate = first; mate < starts_[probe + 1]; ++mate) {
      for (; rival != rivals_.end() && rival->mate == mate; ++rival)
        shift += std::int64_t{weight(rival->subject)} - 1;
      scratch.ranks[mate] =
          ranks_[mate] == MB_RANK_MISSED ? MB_RANK_MISSED : static_cast<std::uint32_t>(ranks_[mate] + shift);
    }
  }
  return scratch.rankings.data();
}

}  // namespace matchbench
