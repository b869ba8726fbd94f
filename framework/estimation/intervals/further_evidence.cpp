#include "estimation/intervals/further_evidence.hpp"

#include <utility>

namespace matchbench {

FurtherEvidence::FurtherEvidence(const Cohorts& cohorts, const Counted& counted) {
  for (const Metric* metric : counted.needs.metrics) {
    if (metric->wants(MB_NEEDS_MEANS)) means_.try_emplace(metric, cohorts, counted, *metric);
    if (metric->wants(MB_NEEDS_QUALITY)) qualities_.try_emplace(metric, cohorts, counted, *metric);
  }
  if (counted.full && counted.full->ranks) rankings_ = std::make_unique<Rankings>(cohorts.roster(), counted);
}

void FurtherEvidence::add_pair_evidence(mb_evidence& evidence, const Metric& metric, std::uint32_t cohort,
                                        std::uint32_t source, const SubjectWeights& weights,
                                        Scratch& scratch) const {
  if (!metric.wants(MB_NEEDS_MEANS | MB_NEEDS_QUALITY)) return;
  const bool exact = weights.weights == nullptr;
  if (const auto before = std::exchange(scratch.cohort, cohort); before != cohort && before != Cohorts::all)
    std::erase_if(scratch.sums, [&](const auto& entry) { return entry.first.first == before; });
  if (metric.wants(MB_NEEDS_MEANS)) {
    const ScoreMeans& means = means_.at(&metric);
    auto& block = scratch.sums[{cohort, &metric}].means;
    if (!exact && !block) block = means.replicated(cohort, scratch.rocs[cohort], weights.weights);
    const auto mean = [&](bool mated) {
      return exact ? means.exact(cohort).at(mated) : block->at(mated)[weights.lane];
    };
    evidence.mated_mean = mean(true);
    evidence.non_mated_mean = mean(false);
  }
  if (!metric.wants(MB_NEEDS_QUALITY)) return;
  const auto steps_of = [&, &qualities = qualities_.at(&metric)](std::uint32_t one) -> mb_quality_steps {
    if (exact) return {qualities.exact(one).data(), qualities.exact(one).size()};
    auto& sums = scratch.sums[{one, &metric}];
    if (sums.qualities.empty()) sums.qualities = qualities.weigh(one, scratch.rocs[one], weights.weights);
    qualities.replicate(one, sums.qualities, weights.lane, sums.steps);
    return {sums.steps.data(), sums.steps.size()};
  };
  evidence.qualities = steps_of(cohort);
  evidence.threshold_qualities = source == cohort ? evidence.qualities : steps_of(source);
}

}  // namespace matchbench
