#include "counting/needs.hpp"

#include <algorithm>

#include "counting/forecast.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

/// In subsamples' depths. A threshold deeper than a tail may go is found in a window.
constexpr std::uint64_t deepest_lone_tail = 128;
constexpr std::uint64_t deepest_sampled_tail = 8;
/// Likewise. A threshold that needs a wider window is left to further passes.
constexpr std::uint64_t widest_first_window = 1024;
/// Enough for the list of the worst false matches and the start of a curve.
constexpr std::uint64_t shallowest_tail = 64;

}  // namespace

std::uint32_t threshold_cohort(const Metric& metric, const Cohorts& cohorts, std::uint32_t cohort) {
  const ThresholdFrom from = metric.spec().threshold_from;
  if (from == ThresholdFrom::cohort) return cohort;
  return from == ThresholdFrom::development ? cohorts.development() : Cohorts::all;
}

CountingNeeds::CountingNeeds(const Cohorts& cohorts, const System& system,
                             const std::deque<Metric>& all_metrics, const IntervalSpec& intervals)
    : cohorts_(&cohorts), intervals_(intervals) {
  for (const auto& metric : all_metrics) {
    if (!metric.applies_to(system.name)) continue;
    metrics.push_back(&metric);
    steps = steps || metric.wants(MB_NEEDS_STEPS);
    searches = searches || metric.wants(MB_NEEDS_SEARCHES);
    // With this many rivals more, no replicate that drops some of them brings the mate within the rank.
    most_rivals = std::max(most_rivals, std::size_t{2} * metric.needs().max_rank + 24);
    for (const double threshold : std::span(metric.needs().thresholds, metric.needs().threshold_count)) {
      thresholds.push_back(key_of(system.sign * threshold));
    }
    if (metric.wants(MB_NEEDS_DECISION_THRESHOLD))
      thresholds.push_back(key_of(system.sign * system.decision_threshold));
  }
  std::erase(thresholds, failed_key);

  const bool deep = std::ranges::any_of(
      metrics, [](const Metric* metric) { return metric->wants(MB_NEEDS_MEANS | MB_NEEDS_RANKINGS); });
  const bool beyond_tails =
      deep || steps || cohorts.pairs().listed || !thresholds.empty() || cohorts.development() != no_index;
  sampled = cohorts.cohorts()[Cohorts::all].non_mated <= std::uint64_t{4} * intervals.kept_pairs ||
            (intervals.replicates > 0 && beyond_tails);
  for (std::uint32_t cohort = 0; cohort < cohorts.cohorts().size(); ++cohort) {
    for (const auto allowed : allowances(cohort))
      sampled = sampled || allowed > deepest_lone_tail * intervals.kept_pairs;
  }
}

std::vector<std::uint64_t> CountingNeeds::allowances(std::uint32_t cohort) const {
  std::vector<std::uint64_t> allowed;
  for (const Metric* metric : metrics) {
    if (threshold_cohort(*metric, *cohorts_, cohort) != cohort) continue;
    for (const mb_rate fmr : metric->fmrs())
      allowed.push_back(mb::allowed(fmr, cohorts_->cohorts()[cohort].non_mated));
  }
  return allowed;
}

std::vector<Subsample> CountingNeeds::subsamples(std::uint32_t cohort) const {
  const Cohort& counted = cohorts_->cohorts()[cohort];
  if (metrics.empty() || cohorts_->division_of(cohort).crossed) return {};
  const auto allowed = allowances(cohort);
  if (!sampled && !cohorts_->whole(cohort) && allowed.empty()) return {};
  std::uint64_t tail = shallowest_tail;
  for (const auto count : allowed) {
    // Without a sample below it, the tail must also hold the thresholds of lenient replicates.
    if (!sampled) tail = std::max(tail, intervals_.replicates > 0 ? 2 * count + 256 : count);
    if (sampled && count <= deepest_sampled_tail * intervals_.kept_pairs) tail = std::max(tail, count);
  }
  return plan_subsamples(counted.non_mated,
                         sampled ? std::min<std::uint64_t>(tail, counted.non_mated / 2) : tail,
                         sampled ? intervals_.kept_pairs : 0);
}

bool CountingNeeds::keeps_all(std::uint32_t cohort) const {
  const auto own = subsamples(cohort);
  if (own.empty()) return cohort != Cohorts::all && keeps_all(Cohorts::all);
  return own.front().depth == bottomless;
}

std::vector<std::uint64_t> CountingNeeds::windowed_ranks(std::uint32_t cohort) const {
  const auto own = subsamples(cohort);
  if (own.empty()) return {};
  // The two roles share their thresholds, but no pair.
  const std::uint32_t development = cohorts_->development();
  const bool for_other_role = development != no_index && cohorts_->whole(cohort) &&
                              !keeps_all(cohort == development ? Cohorts::all : development);
  const std::uint64_t pairs = cohorts_->cohorts()[cohort].non_mated;
  auto ranks = allowances(cohort);
  std::ranges::sort(ranks);
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  // An FMR of 1 is set by the lowest score.
  for (auto& rank : ranks) rank = std::min(rank, pairs - 1);
  std::erase_if(ranks, [&](std::uint64_t rank) {
    return pairs == 0 || (rank <= own.front().depth && !for_other_role) ||
           window_size(*cohorts_, rank, pairs) > widest_first_window * intervals_.kept_pairs;
  });
  return ranks;
}

std::uint64_t CountingNeeds::window_limit() const { return deepest_lone_tail * intervals_.kept_pairs; }

std::uint64_t CountingNeeds::working_bytes(unsigned threads) const {
  const std::uint64_t replicated = intervals_.replicates > 0 ? 20 + std::uint64_t{8} * threads : 0;
  const std::uint64_t per_mated =
      sizeof(KeyedPair) + replicated + (steps ? 80 + std::uint64_t{32} * threads : 0);
  std::uint64_t bytes =
      (cohorts_->mated().size() + forecast_size(*cohorts_, *this)) * (sizeof(double) + sizeof(KeyedPair));
  for (std::uint32_t cohort = 0; cohort < cohorts_->cohorts().size(); ++cohort) {
    const Cohort& counted = cohorts_->cohorts()[cohort];
    std::uint64_t kept = 0;
    for (const auto& subsample : subsamples(cohort))
      kept += std::min(subsample.depth, counted.non_mated / subsample.thinning);
    // A subsample grows to twice its depth before it is trimmed, and every grouping borrows from `all`.
    const std::uint64_t copies = cohort == Cohorts::all ? cohorts_->divisions().size() : 1;
    bytes += kept * (2 * sizeof(KeyedPair) + copies * (sizeof(KeyedPair) + replicated)) +
             counted.mated * per_mated;
    for (const auto rank : windowed_ranks(cohort))
      bytes += window_size(*cohorts_, rank, counted.non_mated) * sizeof(KeyedPair);
  }
  if (searches)
    bytes += cohorts_->pairs().probes->count *
             (160 + 4 * std::min(most_rivals, cohorts_->roster().subjects.size()));
  return bytes;
}

std::uint64_t CountingNeeds::lasting_bytes() const {
  constexpr std::uint64_t bytes_a_row = 700;
  std::uint64_t bytes = 0;
  for (const Metric* metric : metrics) {
    for (const auto& output : metric->outputs()) {
      bytes += bytes_a_row + (output.type == MB_OUTPUT_COUNT ? 0 : sizeof(float) * intervals_.replicates);
    }
  }
  return bytes * cohorts_->cohorts().size();
}

}  // namespace matchbench
