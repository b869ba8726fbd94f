#include "detection_cost.hpp"

namespace {

class MinDcf {
 public:
  static constexpr auto name = "min_dcf";
  static constexpr auto help = R"(Minimum normalised detection cost

It is the least, over thresholds, of prior x miss cost x FNMR + (1 - prior) x false-match cost x
FMR. That is divided by the cost of accepting or of rejecting everything, whichever is cheaper, so
it runs from 0 to 1.)";
  static constexpr auto options = detection::Cost::options;
  static constexpr std::array outputs{
      mb::proportion_output("min_dcf", MB_OUTPUT_OF_CURVE, mb::Better::lower)};

  explicit MinDcf(const mb::Settings& settings) : cost_(settings) {}

  static mb::Needs needs() { return {.flags = MB_NEEDS_STEPS}; }

  static void describe(const mb::Describer& about) {
    about.heading("minDCF");
    about.output({.name = "min_dcf",
                  .label = "minDCF",
                  .long_label = "minimum detection cost",
                  .meaning = "the cost of errors at the best threshold, where 0 is perfect and 1 is no "
                             "better than ignoring the scores"});
  }

  mb::Figure evaluate(const mb::Evidence& seen) const {
    if (const char* reason = seen.roc.missing_class()) return mb::undefined(reason);
    const double per_miss = cost_.of_fnmr / static_cast<double>(seen.roc.mated());
    const double per_false_match = cost_.of_fmr / static_cast<double>(seen.roc.non_mated());
    std::uint64_t misses = seen.roc.mated();
    double least = cost_.of_fnmr;
    for (const mb_step& step : seen.roc.steps()) {
      misses -= step.mated;
      const double of_false_matches =
          per_false_match * static_cast<double>(step.non_mated_above + step.non_mated_tied);
      if (of_false_matches >= least) break;
      least = std::min(least, per_miss * static_cast<double>(misses) + of_false_matches);
    }
    // Where failures make every threshold dearer, accepting everything unseen is the cheapest choice.
    return std::min(cost_.normalised(least), 1.0);
  }

 private:
  detection::Cost cost_;
};

}  // namespace

MATCHBENCH_PLUGINS(MinDcf)
