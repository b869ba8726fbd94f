// What one system's metrics ask of the counting, and what that costs.
#pragma once

#include <vector>

#include "counting/group.hpp"
#include "stats/kept_pairs.hpp"

namespace matchbench {

/// It depends on the experiment alone, never on the machine, so that intervals do not either.
class CountingNeeds {
 public:
  CountingNeeds(const Cohorts& cohorts, const System& system, const std::deque<Metric>& all_metrics,
                const IntervalSpec& intervals);

  std::vector<const Metric*> metrics;
  bool steps = false, searches = false;
  /// Whether the kept pairs reach the bottom. Otherwise only tails are kept.
  bool sampled = false;
  std::size_t most_rivals = 0;
  std::vector<ScoreKey> thresholds;

  bool replicated() const { return intervals_.replicates > 0; }
  /// Empty for a cohort that keeps no pairs of its own.
  std::vector<Subsample> subsamples(std::uint32_t cohort) const;
  /// The ranks of the thresholds that the first pass is to find in windows, since the tail cannot tell every
  /// cohort its count there.
  std::vector<std::uint64_t> windowed_ranks(std::uint32_t cohort) const;
  /// Whether every non-mated pair of the cohort is kept, so that nothing else need be counted.
  bool keeps_all(std::uint32_t cohort) const;
  /// The most scores that a later pass collects around one threshold.
  std::uint64_t window_limit() const;
  /// Bytes held while the system is counted and evaluated, and bytes still held after.
  std::uint64_t working_bytes(unsigned threads) const;
  std::uint64_t lasting_bytes() const;

 private:
  /// The false matches that each FMR set on `cohort` allows.
  std::vector<std::uint64_t> allowances(std::uint32_t cohort) const;

  const Cohorts* cohorts_;
  IntervalSpec intervals_;
};

/// The cohort on which `metric` sets the threshold for `cohort`.
std::uint32_t threshold_cohort(const Metric& metric, const Cohorts& cohorts, std::uint32_t cohort);

}  // namespace matchbench
