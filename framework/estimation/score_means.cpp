#include "estimation/score_means.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace matchbench {

ScoreMeans::ScoreMeans(const Cohorts& cohorts, const Counted& counted, const Metric& metric)
    : metric_(&metric), sign_(counted.system->sign) {
  const auto non_mated = counted.full->means.at(metric.spec().name).non_mated_sums();
  means_.resize(non_mated.size());
  tbb::parallel_for(std::size_t{0}, means_.size(), [&](std::size_t cohort) {
    std::vector<double> terms;
    for (const auto& pair : counted.known.mated[cohort]) terms.push_back(sign_ * score_of(pair.key));
    metric.transform(true, terms);
    ExactSum mated;
    for (const double term : terms) mated.add(term);
    means_[cohort] = {non_mated[cohort].mean(cohorts.cohorts()[cohort].non_mated), mated.mean(terms.size())};
  });
}

ScoreMeans::BlockMeans ScoreMeans::replicated(std::uint32_t cohort, const ReplicateRoc& roc,
                                              const UnitWeights* weights) const {
  BlockMeans means{};
  std::vector<double> terms;
  for (const bool mated : {false, true}) {
    const auto kept = roc.kept(mated);
    terms.resize(kept.keys.size());
    std::ranges::transform(kept.keys, terms.begin(), [&](ScoreKey key) { return sign_ * score_of(key); });
    metric_->transform(mated, terms);
    double sum = 0;
    double count = 0;
    std::size_t pair = 0;
    for (const auto [end, thinning] : kept.stretches) {
      for (; pair < end; ++pair) sum += terms[pair] *= thinning, count += thinning;
    }
    // Where the kept pairs are a sample, its own error would otherwise be in every replicate.
    const double shift = means_[cohort].at(mated) - sum / count;
    auto& lanes = means.at(mated) = weighted_terms(kept.units, terms, weights);
    for (std::size_t lane = 0; lane < block_replicates; ++lane)
      lanes[lane] = lanes[lane] / static_cast<double>((*kept.weight)[lane]) + shift;
  }
  return means;
}

}  // namespace matchbench
