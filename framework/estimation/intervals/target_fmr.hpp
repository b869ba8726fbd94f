// What it means for a figure that its threshold was set to meet a target FMR on the pairs at hand.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "model/evaluation.hpp"
#include "model/metric.hpp"
#include "protocol/cohorts.hpp"
#include "stats/exact_roc.hpp"

namespace matchbench {

/// What a metric's target FMRs come to on the pairs that set its thresholds.
struct Resolution {
  Resolution(const Metric& metric, std::uint64_t pairs);

  std::string note;
  bool allows_none = false;
};

/// Where no false match is allowed, the threshold is that of the highest non-mated score seen. The true one
/// may be any amount stricter, so errors on mated pairs are only known to be at least so many.
void leave_one_side(Estimate& estimate, const OutputInfo& output);

/// `roc` and `spread`, of the false matches that `fmr` allows, are those of the cohort that sets the
/// threshold.
TargetFmr target_of(mb_rate fmr, const Cohort& source, const ExactRoc& roc, const FalseMatchSpread& spread,
                    double level);

/// No replicate holds a higher score than was seen, so they understate how strict the true threshold may be
/// where few false matches are allowed. This adds the rest to the `unseen` errors of a rate of the `mated`
/// pairs, which has its `target` and its variance.
void allow_for_threshold(Figure& figure, const OutputInfo& output, std::span<const KeyedPair> mated,
                         const MissSpread& misses, double level);

}  // namespace matchbench
