// From scores to exact ROCs.
#pragma once

#include <span>
#include <vector>

#include "counting/forecast.hpp"
#include "counting/known_scores.hpp"
#include "counting/needs.hpp"
#include "counting/sweep.hpp"
#include "stats/exact_roc.hpp"

namespace matchbench {

/// One system on its way through counting.
struct Counted {
  const System* system;
  CountingNeeds needs;
  KnownScores known;
  std::vector<ExactRoc> rocs;               ///< By cohort.
  std::vector<Search> searches;             ///< By probe, if a metric reads them.
  std::shared_ptr<const FullTallies> full;  ///< Or null.
};

class Counting {
 public:
  /// With `curve_thresholds`, counts are also made at the thresholds that the report draws.
  Counting(const Group& group, const Machine& machine, bool curve_thresholds);

  const Cohorts& cohorts() const { return *cohorts_; }
  const Tiling& tiling() const { return tiling_; }

  /// Empty tallies for the first pass. With `guess`, their subsamples start from forecast floors.
  std::vector<Tally> start(std::span<Counted* const> systems, bool guess = true) const;
  void sweep_shard(std::span<Tally> tallies, Shard shard) const;
  /// Makes the ROCs from tallies of all the pairs, and counts again where a guessed floor proved too high.
  void finish(std::span<Counted* const> systems, std::vector<Tally> tallies) const;

  /// The whole first pass.
  void count(std::span<Counted* const> systems) const;
  /// Counts again to give the ROCs the recounts that they ask for. False if they ask for none.
  bool settle(std::span<Counted* const> systems) const;

 private:
  /// A grouping that holds every non-mated pair once, or null. Its cohorts are counted at the edges of
  /// `all`, which include their own, and `all` is then their sum: one look at each score, not two.
  const Division* parts_of_all(const Counted& counted) const;
  Tally start(const Counted& counted, const Forecast& forecast, bool guess) const;
  /// Sets each cohort's edges. Those of `parts`, if given, share theirs with `all`.
  void set_edges(const Counted& counted, std::vector<Recount> recounts, const Division* parts,
                 Tally& tally) const;
  bool make_rocs(Counted& counted, Tally& tally) const;
  void borrow_from_all(std::vector<std::vector<Subsample>>& subsamples) const;

  std::shared_ptr<const Cohorts> cohorts_;
  Tiling tiling_;
  unsigned threads_;
  bool curve_thresholds_;
};

}  // namespace matchbench
