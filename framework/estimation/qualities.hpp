// The evidence of MB_NEEDS_QUALITY: the mated pairs and their errors, from the worst samples to the best.
#pragma once

#include <span>
#include <vector>

#include "counting/counting.hpp"
#include "stats/replicate_roc.hpp"

namespace matchbench {

/// Refuses a metric whose `quality` is missing, is of no use to it, or is not an attribute of `pairs`.
void check_quality(const Metric& metric, const Pairs& pairs);

class QualitySteps {
 public:
  QualitySteps(const Cohorts& cohorts, const Counted& counted, const Metric& metric);

  std::span<const mb_quality_step> exact(std::uint32_t cohort) const { return cohorts_[cohort].steps; }
  /// The running weights of the merged steps' matches and errors, in the block under whose weights `roc` is.
  std::vector<WeightSums> weigh(std::uint32_t cohort, const ReplicateRoc& roc,
                                const UnitWeights* weights) const;
  /// One replicate of what `weigh` gave.
  void replicate(std::uint32_t cohort, std::span<const WeightSums> sums, std::size_t lane,
                 std::vector<mb_quality_step>& steps) const;

 private:
  struct OfCohort {
    std::vector<mb_quality_step> steps;
    std::vector<double> merged;  ///< The quality up to which each step of a replicate reaches.
    /// The mated pairs by merged step, each step's errors last, and the segments that those lists end with.
    std::vector<std::uint32_t> order, ends;
    std::vector<Segment> segments;
  };

  std::vector<OfCohort> cohorts_;
};

}  // namespace matchbench
