#include "estimation/intervals/target_fmr.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

#include "base/text.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

/// Woodruff's method: the score at which the upper bound of the FMR is the target. If that of the highest
/// score is still above it, the tail is taken to go on falling exponentially, as the highest scores do.
/// NaN if `tail` is too short to tell, which takes so many false matches that replicates do well.
double strictest_threshold(std::span<const KeyedPair> tail, const FalseMatchSpread& spread, double fmr,
                           double level) {
  tail = tail.first(count_from(tail, failed_key + 1));
  if (static_cast<double>(tail.size()) < spread.errors + 2) return undefined;
  const auto score = [&](std::size_t rank) { return score_of(tail[rank].key); };
  const double together = std::fmax(1, spread.variance() * spread.trials * spread.trials / spread.errors);
  const double expected = fmr * spread.trials / together;
  const double outside = (1 - level) / 2;
  if (const double at_the_top = -std::log(outside); expected <= at_the_top) {
    const std::size_t count = std::min<std::size_t>(steady_errors, tail.size() - 1);
    double scale = 0;
    for (std::size_t rank = 0; rank < count; ++rank)
      scale += (score(rank) - score(count)) / static_cast<double>(count);
    return score(0) + scale * std::log(at_the_top / expected);
  }
  const double place =
      std::clamp(together * (boost::math::gamma_q_inva(expected, outside) - 1), 0.0, spread.errors);
  const auto rank = static_cast<std::size_t>(place);
  return std::lerp(score(rank), score(rank + 1), place - std::floor(place));
}

}  // namespace

Resolution::Resolution(const Metric& metric, std::uint64_t pairs) {
  for (const mb_rate fmr : metric.fmrs()) {
    const std::uint64_t allowed = mb::allowed(fmr, pairs);
    allows_none = allowed == 0 && metric.fmrs().size() == 1;
    if (allowed == 0 && fmr.numerator > 0) {
      note = fmt::format("FMR {} cannot be resolved with {} non-mated pairs: it takes at least {}",
                         mb::to_double(fmr), with_commas(pairs),
                         with_commas((fmr.denominator - 1) / fmr.numerator + 1));
      return;
    }
    if (allowed < steady_errors)
      note = fmt::format("the threshold rests on fewer than {} allowed false matches ({})", steady_errors,
                         allowed);
  }
}

void leave_one_side(Estimate& estimate, const OutputInfo& output) {
  if (output.type != MB_OUTPUT_OF_MATED || output.role == OutputRole::other || std::isnan(estimate.value))
    return;
  const bool of_errors = output.role == OutputRole::error_rate;
  estimate.sided = of_errors ? Sided::at_least : Sided::at_most;
  if (std::isnan(estimate.low)) return;
  (of_errors ? estimate.high : estimate.low) = of_errors ? 1 : 0;
}

TargetFmr target_of(mb_rate fmr, const Cohort& source, const ExactRoc& roc, const FalseMatchSpread& spread,
                    double level) {
  const double rate = mb::to_double(fmr);
  const double strictest = source.non_mated > 0 && rate > 0
                               ? strictest_threshold(roc.subsamples().front().pairs, spread, rate, level)
                               : undefined;
  return {rate, std::isnan(strictest) ? -HUGE_VAL : strictest, spread.errors,
          static_cast<double>(source.subject_pairs), static_cast<double>(source.subjects)};
}

void allow_for_threshold(Figure& figure, const OutputInfo& output, std::span<const KeyedPair> mated,
                         const MissSpread& misses, double level) {
  const bool of_errors = output.role == OutputRole::error_rate;
  const double accepted = static_cast<double>(count_from(mated, key_of(figure.target->strictest) + 1)) /
                          static_cast<double>(mated.size());
  const double rise =
      std::max(0.0, (of_errors ? 1 - figure.estimate.value : figure.estimate.value) - accepted) /
      normal_quantile(level);
  const double shown = std::fmax(0, figure.uncertainty.variance - misses.variance());
  Interval& unseen = figure.uncertainty.unseen;
  (of_errors ? unseen.high : unseen.low) = std::sqrt(std::max(0.0, rise * rise - shown));
}

}  // namespace matchbench
