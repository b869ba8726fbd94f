// The evidence of MB_NEEDS_MEANS: exact for the figure, and from the kept pairs for its replicates.
#pragma once

#include <array>
#include <vector>

#include "counting/counting.hpp"
#include "stats/replicate_roc.hpp"
#include "stats/term_kernels.hpp"

namespace matchbench {

class ScoreMeans {
 public:
  /// Each has the non-mated pairs' first, and then the mated pairs'.
  using Means = std::array<double, 2>;
  using BlockMeans = std::array<TermSums, 2>;

  ScoreMeans(const Cohorts& cohorts, const Counted& counted, const Metric& metric);

  Means exact(std::uint32_t cohort) const { return means_[cohort]; }
  /// In each replicate of the block under whose weights `roc` is.
  BlockMeans replicated(std::uint32_t cohort, const ReplicateRoc& roc, const UnitWeights* weights) const;

 private:
  const Metric* metric_;
  double sign_;
  std::vector<Means> means_;
};

}  // namespace matchbench
