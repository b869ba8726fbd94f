// The evidence that few metrics need: means of transformed scores, rankings, and steps of quality.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "estimation/intervals/rankings.hpp"
#include "estimation/probes.hpp"
#include "estimation/qualities.hpp"
#include "estimation/score_means.hpp"

namespace matchbench {

class FurtherEvidence {
 public:
  FurtherEvidence(const Cohorts& cohorts, const Counted& counted);

  /// One thread's, for one block of replicates.
  struct Scratch {
    std::span<const ReplicateRoc> rocs;  ///< By cohort, under the block's weights.
    /// What is summed for the whole block at once, of the cohorts in hand.
    struct Sums {
      std::optional<ScoreMeans::BlockMeans> means;
      std::vector<WeightSums> qualities;
      std::vector<mb_quality_step> steps;
    };
    std::map<std::pair<std::uint32_t, const Metric*>, Sums> sums;
    std::uint32_t cohort = no_index;
    Rankings::Scratch rankings;
  };

  /// Each adds what `metric` needs. It lives in `scratch`.
  void add_pair_evidence(mb_evidence& evidence, const Metric& metric, std::uint32_t cohort,
                         std::uint32_t source, const SubjectWeights& weights, Scratch& scratch) const;
  /// For the searches that `evidence` already holds, which are of `probes`.
  void add_rankings(mb_evidence& evidence, std::span<const std::uint32_t> probes,
                    const SubjectWeights& weights, Scratch& scratch) const {
    evidence.rankings = rankings_->evidence(probes, weights, scratch.rankings);
  }

 private:
  std::map<const Metric*, ScoreMeans> means_;
  std::map<const Metric*, QualitySteps> qualities_;
  std::unique_ptr<Rankings> rankings_;
};

}  // namespace matchbench
