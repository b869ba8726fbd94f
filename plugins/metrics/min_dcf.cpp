#include "matchbench/metric.hpp"

namespace {

/// The least expected cost of errors over thresholds, divided by the cost of the better of accepting and
/// rejecting everything, as in NIST's speaker recognition evaluations.
class MinDcf {
 public:
  static constexpr auto name = "min_dcf";
  static constexpr auto help = "Minimum normalised detection cost";
  static constexpr std::array options{
      mb::number_option("prior", "the chance that a pair is mated", "0.01", 1e-12, 1 - 1e-12),
      mb::number_option("false_non_match_cost", "the cost of a miss", "1", 1e-12, 1e12),
      mb::number_option("false_match_cost", "the cost of a false alarm", "1", 1e-12, 1e12)};
  static constexpr std::array outputs{
      mb::proportion_output("min_dcf", MB_OUTPUT_OF_CURVE, mb::Better::lower)};

  explicit MinDcf(const mb::Settings& settings)
      : fnmr_cost_(settings.number("prior") * settings.number("false_non_match_cost")),
        fmr_cost_((1 - settings.number("prior")) * settings.number("false_match_cost")) {}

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
    const double per_miss = fnmr_cost_ / static_cast<double>(seen.roc.mated());
    const double per_false_match = fmr_cost_ / static_cast<double>(seen.roc.non_mated());
    std::uint64_t misses = seen.roc.mated();
    double least = fnmr_cost_;
    for (const mb_step& step : seen.roc.steps()) {
      misses -= step.mated;
      const double of_false_matches =
          per_false_match * static_cast<double>(step.non_mated_above + step.non_mated_tied);
      if (of_false_matches >= least) break;
      least = std::min(least, per_miss * static_cast<double>(misses) + of_false_matches);
    }
    // Where failures make every threshold dearer, accepting everything unseen is the cheapest choice.
    return std::min(least / std::min(fnmr_cost_, fmr_cost_), 1.0);
  }

 private:
  double fnmr_cost_, fmr_cost_;
};

}  // namespace

MATCHBENCH_PLUGINS(MinDcf)
