#include <algorithm>

#include "matchbench/metric.hpp"

namespace {

class FoldAccuracy {
 public:
  static constexpr auto name = "fold_accuracy";
  static constexpr auto help =
      R"(Mean accuracy over folds, each at the best threshold of the others, as for LFW

The cohorts of a grouping are the folds, and the result stands under a cohort such as `fold=*`.
Each fold is judged at the threshold that makes fewest errors on the others. That is one of their
mated scores, and the strictest if several tie, so tools that search a fixed grid can differ by a
pair or so. With LFW's list it is one of the default metrics.)";
  static constexpr std::array outputs{mb::number_output("accuracy", mb::Better::higher, 0, 1),
                                      mb_output{"standard_error", MB_OUTPUT_COUNT, 0, 0, 1}};

  static mb::Needs needs() { return {.flags = MB_NEEDS_STEPS | MB_NEEDS_SIBLINGS}; }

  static void describe(const mb::Describer& about) {
    about.heading("accuracy over folds");
    about.output(
        {.name = "accuracy",
         .label = "fold accuracy",
         .meaning = "the share of right decisions in each fold, at the best threshold of the other folds",
         .unit = mb::Unit::percent});
    about.output({.name = "standard_error", .unit = mb::Unit::percent});
  }

  static std::array<mb::Figure, 2> evaluate(const mb::Evidence& seen) {
    std::uint64_t pairs = 0;
    double folds = 0;
    double mean = 0;
    double squares = 0;
    for (const mb::Roc fold : seen.siblings) {
      const std::uint64_t size = fold.mated() + fold.non_mated();
      if (size == 0) continue;
      pairs += size;
      const mb::OperatingPoint point = fold.at(best_threshold_without(fold, seen.roc));
      const double accuracy = mb::share(size - point.false_matches - point.false_non_matches, size, "").value;
      const double from_mean = accuracy - mean;
      mean += from_mean / ++folds;
      squares += from_mean * (accuracy - mean);
    }
    if (folds < 2 || pairs != seen.roc.mated() + seen.roc.non_mated()) {
      const auto none = mb::undefined("the cohorts do not divide the pairs into two or more folds");
      return {none, none};
    }
    return {mean, std::sqrt(squares / (folds - 1) / folds)};
  }

 private:
  /// NaN, at which nothing is accepted, if no score does better.
  static double best_threshold_without(const mb::Roc& fold, const mb::Roc& all) {
    // No threshold with more misses than the other folds' errors at some threshold can be the best.
    std::uint64_t bound = all.mated();
    std::uint64_t misses = all.mated();
    for (const mb_step& step : all.steps()) {
      misses -= step.mated;
      bound = std::min(bound, misses + step.non_mated_above + step.non_mated_tied);
    }
    double best = mb::nan;
    std::uint64_t fewest = all.mated() - fold.mated();
    misses = all.mated();
    for (const mb_step& step : all.steps()) {
      misses -= step.mated;
      if (misses > bound + fold.mated()) continue;
      const mb::OperatingPoint own = fold.at(step.threshold);
      const std::uint64_t false_matches = step.non_mated_above + step.non_mated_tied - own.false_matches;
      if (false_matches >= fewest) break;
      const std::uint64_t errors = false_matches + misses - own.false_non_matches;
      if (errors >= fewest) continue;
      fewest = errors;
      best = step.threshold;
    }
    return best;
  }
};

}  // namespace

MATCHBENCH_PLUGINS(FoldAccuracy)
