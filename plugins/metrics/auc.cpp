#include "matchbench/metric.hpp"

namespace {

class Auc {
 public:
  static constexpr auto name = "auc";
  static constexpr auto help = R"(Area under the ROC: the chance that a mated pair outscores a non-mated one

This is the Mann-Whitney statistic. A tie counts one half, and a failed comparison ranks below
every score.)";
  static constexpr std::array outputs{mb::proportion_output("auc", MB_OUTPUT_OF_CURVE, mb::Better::higher)};

  static mb::Needs needs() { return {.flags = MB_NEEDS_STEPS}; }

  static void describe(const mb::Describer& about) {
    about.heading("AUC");
    about.output({.name = "auc",
                  .label = "AUC",
                  .long_label = "area under the ROC curve",
                  .meaning = "the chance that a same-person pair outscores a different-person pair, where "
                             "0.5 is chance and 1 is perfect"});
  }

  static mb::Figure evaluate(const mb::Evidence& seen) {
    const mb::Roc& roc = seen.roc;
    if (const char* reason = roc.missing_class()) return mb::undefined(reason);
    const std::uint64_t non_mated = roc.non_mated();
    mb::Wide half_wins = mb::Wide{roc.failed_mated()} * roc.failed_non_mated();
    for (const mb_step& step : roc.steps()) {
      half_wins += mb::Wide{step.mated} * (2 * (non_mated - step.non_mated_above) - step.non_mated_tied);
    }
    return static_cast<double>(half_wins) / static_cast<double>(2 * mb::Wide{roc.mated()} * non_mated);
  }
};

}  // namespace

MATCHBENCH_PLUGINS(Auc)
