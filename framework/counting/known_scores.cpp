#include "counting/known_scores.hpp"

#include <tbb/parallel_for.h>

#include <array>
#include <functional>

#include "base/parallel.hpp"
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
  constexpr std::size_t batch = 2048;
  Buffer<KeyedPair> sorted(cells.size());
  tbb::parallel_for(std::size_t{0}, cells.size(), batch, [&](std::size_t first) {
    const auto some = cells.subspan(first, std::min(batch, cells.size() - first));
    std::array<double, batch> scores{};
    system.source->pick(some, std::span(scores).first(some.size()));
    for (std::size_t i = 0; i < some.size(); ++i)
      sorted[first + i] = {some[i], key_of(system.sign * scores[i])};
  });
  sort_falling_in_parallel(sorted);
  return sorted;
}

std::vector<Cell> non_mated_sample_cells(const Cohorts& cohorts) {
  constexpr std::uint64_t count = 2000;
  return spread_cells(cohorts.roster(), evaluated, Truth::non_mated,
                      cohorts.cohorts()[Cohorts::all].non_mated, count);
}

KnownScores::KnownScores(const Cohorts& cohorts, const System& system, std::span<const Cell> sampled)
    : mated(cohorts.cohorts().size()) {
  auto sorted = sorted_pairs(system, cohorts.mated());
  const bool all_evaluated = cohorts.cohorts()[Cohorts::all].mated == sorted.size();
  const auto divisions = cohorts.divisions().subspan(all_evaluated ? 1 : 0);
  for_each_index(divisions.size(), [&](std::size_t index) {
    const Division& division = divisions[index];
    for (auto cohort = division.first; cohort < division.first + division.count; ++cohort)
      mated[cohort].reserve(cohorts.cohorts()[cohort].mated);
    cohorts.deal(division, sorted, [&](std::uint32_t cohort, const KeyedPair& pair) {
      if (cohorts.roster().mated_role(pair.cell) == division.role) mated[cohort].push_back(pair);
    });
  });
  if (all_evaluated) mated[Cohorts::all] = std::move(sorted);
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
