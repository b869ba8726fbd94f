#include "counting/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "protocol/spread.hpp"

namespace matchbench {
namespace {

std::uint64_t non_mated_of_both_roles(const Cohorts& cohorts) {
  const std::uint32_t development = cohorts.development();
  return cohorts.cohorts()[Cohorts::all].non_mated +
         (development == no_index ? 0 : cohorts.cohorts()[development].non_mated);
}

/// A window holds about pairs / sqrt(sample), so this size makes the sample and the windows alike in cost.
double balanced_size(std::uint64_t pairs) {
  // Every shard scores and holds the whole sample.
  constexpr double largest = 1U << 24U;
  return std::min(std::floor(std::pow(std::cbrt(pairs), 2)), largest);
}

/// How far a rank that is expected at `position` among `size` sampled scores lies from it, in all but one
/// of some ten thousand samples.
double reach(double position, double size) {
  return 4 * std::sqrt(std::max(position * (1 - position / std::max(size, 1.0)), 0.0)) + 6;
}

}  // namespace

std::uint64_t forecast_size(const Cohorts& cohorts, const CountingNeeds& needs) {
  constexpr std::uint64_t worth_floors = 1U << 20U;
  const std::uint64_t pairs = non_mated_of_both_roles(cohorts);
  const auto size = static_cast<std::uint64_t>(balanced_size(pairs));
  for (std::uint32_t cohort = 0; cohort < cohorts.cohorts().size(); ++cohort) {
    if (!needs.windowed_ranks(cohort).empty()) return size;
  }
  return pairs >= worth_floors && !needs.metrics.empty() ? size / 8 : 0;
}

std::vector<Cell> forecast_cells(const Cohorts& cohorts, std::uint64_t size) {
  return spread_cells(cohorts.roster(), any_role, Truth::non_mated, non_mated_of_both_roles(cohorts), size);
}

std::uint64_t window_size(const Cohorts& cohorts, std::uint64_t rank, std::uint64_t pairs) {
  const std::uint64_t total = non_mated_of_both_roles(cohorts);
  const double share = balanced_size(total) / static_cast<double>(total);
  const double size =
      2 * reach(static_cast<double>(rank) * share, static_cast<double>(pairs) * share) / share;
  return std::min(pairs, static_cast<std::uint64_t>(size));
}

Forecast::Forecast(const Cohorts& cohorts, std::span<const KeyedPair> sample)
    : cohorts_(&cohorts), keys_(cohorts.cohorts().size()) {
  for (const auto& pair : sample) {
    const auto role =
        cohorts.development() == no_index ? evaluated : Role{cohorts.roster().status(pair.cell).role};
    for (const auto& division : cohorts.divisions()) {
      if (division.crossed || division.role != role) continue;
      cohorts.for_each_cohort(division, pair.cell,
                              [&](std::uint32_t cohort) { keys_[cohort].push_back(pair.key); });
    }
  }
}

double Forecast::position(std::uint32_t cohort, double rank) const {
  const std::uint64_t pairs = std::max<std::uint64_t>(cohorts_->cohorts()[cohort].non_mated, 1);
  return rank * static_cast<double>(keys_[cohort].size()) / static_cast<double>(pairs);
}

void Forecast::guess_floors(std::uint32_t cohort, std::span<Subsample> subsamples) const {
  const auto& keys = keys_[cohort];
  const auto size = static_cast<double>(keys.size());
  for (Subsample& subsample : subsamples) {
    // The thinning is a draw too.
    const auto depth = static_cast<double>(subsample.depth);
    const double expected =
        position(cohort, (depth + reach(depth, HUGE_VAL)) * static_cast<double>(subsample.thinning));
    const double deepest = expected + reach(expected, size);
    // Just under the score, which may be one of many ties.
    if (deepest < size) subsample.floor = keys[static_cast<std::size_t>(deepest)] - 1;
  }
}

void Forecast::aim_at(std::uint32_t cohort, std::uint64_t rank, Recount& recount) const {
  const auto& keys = keys_[cohort];
  const auto size = static_cast<double>(keys.size());
  const double expected = position(cohort, static_cast<double>(rank));
  const double margin = reach(expected, size);
  const auto at = [&](double place) {
    return keys.begin() + static_cast<std::ptrdiff_t>(std::clamp(place, 0.0, size));
  };
  const auto last = at(expected + margin);
  const ScoreKey bottom = last == keys.end() ? failed_key : *last;
  auto next = at(expected - margin);
  if (next != keys.end()) next = std::ranges::lower_bound(keys, *next, std::greater());
  ScoreKey high = next == keys.begin() ? above_all : next[-1];
  recount.ranks.push_back(rank);
  recount.edges.push_back(high);
  // A much-tied score is counted as an edge, not collected. Two such with no sampled score between them
  // are taken for neighbours, as whole numbers are.
  for (bool between = false; high != bottom;) {
    const ScoreKey key = next == keys.end() ? failed_key : *next;
    const auto end = std::upper_bound(next, keys.end(), key, std::greater());
    const bool much_tied = static_cast<double>(end - next) > margin / 2;
    next = end;
    between = between || !much_tied;
    if (!much_tied && key != bottom) continue;
    if (std::exchange(between, false)) recount.windows.push_back({key, high});
    recount.edges.push_back(high = key);
  }
}

}  // namespace matchbench
