// A ROC as metrics read it.
#pragma once

#include <span>

#include "matchbench/abi.h"
#include "matchbench/rate.hpp"
#include "stats/score_key.hpp"

namespace matchbench {

/// The ABI's view of `roc`, which answers in keys:
///   `lowest_accepted(false matches allowed)`, or `above_all` if nothing is;
///   `errors(lowest key accepted)`; `steps()`; and `totals()`, an mb_roc with only its counts set.
template <class Roc>
mb_roc roc_view(Roc& roc) {
  mb_roc view = roc.totals();
  view.size = sizeof view;
  view.context = &roc;
  view.threshold_for = [](void* context, mb_rate fmr) {
    auto& self = *static_cast<Roc*>(context);
    const ScoreKey key = self.lowest_accepted(mb::allowed(fmr, self.totals().non_mated));
    return self.sign() * score_of(key == above_all ? failed_key : key);
  };
  view.at = [](void* context, double threshold) {
    auto& self = *static_cast<Roc*>(context);
    return self.errors(std::isnan(threshold) ? above_all : key_of(self.sign() * threshold));
  };
  view.steps = [](void* context, std::size_t* count) {
    const std::span<const mb_step> steps = static_cast<Roc*>(context)->steps();
    *count = steps.size();
    return steps.data();
  };
  return view;
}

/// The lowest key above `cut` among the falling `pairs`, or `above_all`.
inline ScoreKey lowest_above(std::span<const KeyedPair> pairs, ScoreKey cut) {
  const std::size_t above = count_from(pairs, cut + 1);
  return above == 0 ? above_all : pairs[above - 1].key;
}

}  // namespace matchbench
