#include "counting/known_scores.hpp"

#include <functional>

#include "protocol/spread.hpp"

namespace matchbench {
namespace {

std::optional<RoughAuc> rough_auc(std::span<const KeyedPair> all,
                                  std::span<const ScoreKey> non_mated_sample) {
  const auto scored = static_cast<double>(count_from(all, failed_key + 1));
  const auto sampled = static_cast<double>(non_mated_sample.size());
  if (scored == 0 || sampled == 0) return std::nullopt;
  double wins = 0;
  for (const ScoreKey key : non_mated_sample) {
    const std::size_t above = count_from(all, key + 1);
    const bool tied = above < all.size() && all[above].key == key;
    wins += static_cast<double>(above + (tied ? count_from(all, key) : above)) / 2;
  }
  return RoughAuc{wins / (scored * sampled), std::sqrt((1 / scored + 1 / sampled) / 12)};
}

}  // namespace

Buffer<KeyedPair> sorted_pairs(const System& system, std::span<const Cell> cells) {
  const auto scores = pick_similarities(*system.source, system.sign, cells);
  Buffer<KeyedPair> sorted(scores.size());
  for (std::size_t i = 0; i < scores.size(); ++i) sorted[i] = {cells[i], key_of(scores[i])};
  sort_falling(sorted);
  return sorted;
}

std::vector<Cell> non_mated_sample_cells(const Cohorts& cohorts) {
  constexpr std::uint64_t count = 2000;
  return spread_cells(cohorts.roster(), evaluated, Truth::non_mated,
                      cohorts.cohorts()[Cohorts::all].non_mated, count);
}

KnownScores::KnownScores(const Cohorts& cohorts, const System& system, std::span<const Cell> sampled)
    : mated(cohorts.cohorts().size()) {
  const auto sorted = sorted_pairs(system, cohorts.mated());
  for (std::size_t cohort = 0; cohort < mated.size(); ++cohort)
    mated[cohort].reserve(cohorts.cohorts()[cohort].mated);
  for (const auto& pair : sorted) {
    cohorts.for_each_cohort(pair.cell, cohorts.roster().mated_role(pair.cell),
                            [&](std::uint32_t cohort) { mated[cohort].push_back(pair); });
  }
  for (const double score : pick_similarities(*system.source, system.sign, sampled)) {
    if (!std::isnan(score)) non_mated_sample.push_back(key_of(score));
  }
  sort_falling(non_mated_sample);
  auc = rough_auc(mated[Cohorts::all], non_mated_sample);
}

Bulk KnownScores::bulk() const {
  if (non_mated_sample.empty()) return {};
  const auto from_top = [&](double share) {
    return std::clamp(score_of(non_mated_sample[static_cast<std::size_t>(
                          share * static_cast<double>(non_mated_sample.size() - 1))]),
                      -1e300, 1e300);
  };
  // Each end is set by its spread rather than by its extreme, which an outlier or a marker could be.
  const double middle = from_top(0.5);
  return {std::max(from_top(1), middle - 4 * (middle - from_top(0.9))),
          from_top(0.002) + 0.6 * (from_top(0.002) - middle)};
}

std::vector<ScoreKey> KnownScores::curve_thresholds() const {
  std::vector<ScoreKey> keys;
  const auto next = [](std::size_t rank, std::size_t size) {
    return rank + std::max<std::size_t>(1, std::min(rank / 3, size / 16));
  };
  for (std::size_t rank = 0; rank < non_mated_sample.size(); rank = next(rank, non_mated_sample.size()))
    keys.push_back(non_mated_sample[rank]);
  if (!non_mated_sample.empty()) keys.push_back(non_mated_sample.back());
  const auto& all = mated[Cohorts::all];
  const std::size_t scored = count_from(all, failed_key + 1);
  for (std::size_t rank = 0; rank < scored; rank = next(rank, scored))
    keys.push_back(all[scored - 1 - rank].key);
  return keys;
}

}  // namespace matchbench
