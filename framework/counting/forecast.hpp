// A sample of the non-mated scores tells roughly where each rank will lie. One pass can then find any
// threshold, and need not keep many pairs only to drop them. A forecast that misses costs another pass.
#pragma once

#include <span>
#include <vector>

#include "counting/needs.hpp"
#include "stats/exact_roc.hpp"

namespace matchbench {

/// How many non-mated pairs should be sampled for a system with these needs; it may be none.
std::uint64_t forecast_size(const Cohorts& cohorts, const CountingNeeds& needs);
std::vector<Cell> forecast_cells(const Cohorts& cohorts, std::uint64_t size);
/// About how many pairs the window for `rank` holds, out of a cohort's `pairs`.
std::uint64_t window_size(const Cohorts& cohorts, std::uint64_t rank, std::uint64_t pairs);

class Forecast {
 public:
  /// `sample` holds the pairs at `forecast_cells`, most alike first.
  Forecast(const Cohorts& cohorts, std::span<const KeyedPair> sample);

  /// Gives each subsample a floor that is almost surely below the one that it will end with.
  void guess_floors(std::uint32_t cohort, std::span<Subsample> subsamples) const;
  /// Adds edges and windows that almost surely hold the score of `rank` and the next one above it.
  void aim_at(std::uint32_t cohort, std::uint64_t rank, Recount& recount) const;

 private:
  /// Where `rank` is expected among the cohort's sampled keys.
  double position(std::uint32_t cohort, double rank) const;

  const Cohorts* cohorts_;
  std::vector<Buffer<ScoreKey>> keys_;  ///< By cohort, falling.
};

}  // namespace matchbench
