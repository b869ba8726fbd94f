#include "matchbench/metric.hpp"

namespace {

/// The minimum over thresholds of max(FMR, FNMR): a rate that some threshold really achieves.
class Eer {
 public:
  static constexpr auto name = "eer";
  static constexpr auto help = "Equal error rate: the least, over thresholds, of the larger of FMR and FNMR";
  static constexpr std::array outputs{mb::proportion_output("eer", MB_OUTPUT_OF_CURVE, mb::Better::lower)};

  static mb::Needs needs() { return {.flags = MB_NEEDS_STEPS}; }

  static void describe(const mb::Describer& about) {
    about.heading("EER");
    about.output(
        {.name = "eer",
         .label = "EER",
         .long_label = "equal error rate",
         .meaning =
             "the error rate at the threshold where false matches and false non-matches are equally likely",
         .unit = mb::Unit::percent});
  }

  static mb::Figure evaluate(const mb::Evidence& seen) {
    const mb::Roc& roc = seen.roc;
    if (const char* reason = roc.missing_class()) return mb::undefined(reason);
    // FNMR falls and FMR rises along the steps, so the minimum is on one side of where they cross.
    mb::OperatingPoint before{
        .false_non_matches = roc.mated(), .mated = roc.mated(), .non_mated = roc.non_mated()};
    for (const mb_step& step : roc.steps()) {
      mb::OperatingPoint point = before;
      point.false_matches = step.non_mated_above + step.non_mated_tied;
      point.false_non_matches -= step.mated;
      if (mb::Wide{point.false_matches} * point.mated >=
          mb::Wide{point.false_non_matches} * point.non_mated) {
        return std::min(point.fmr().value, before.fnmr().value);
      }
      before = point;
    }
    return before.fnmr();
  }
};

}  // namespace

MATCHBENCH_PLUGINS(Eer)
