#include <matchbench/metric.hpp>

namespace {

/// The half total error rate. The host gives it an interval, in every cohort.
class Hter {
 public:
  static constexpr auto name = "hter";
  static constexpr auto help = "The mean of FMR and FNMR at a threshold";
  static constexpr std::array options{mb::number_option("threshold", "in the system's own units", "0.5")};
  static constexpr std::array outputs{mb::proportion_output("hter", MB_OUTPUT_OF_CURVE, mb::Better::lower)};

  explicit Hter(const mb::Settings& settings) : threshold_(settings.number("threshold")) {}

  mb::Needs needs() const { return {.thresholds = {&threshold_, 1}}; }

  static void describe(const mb::Describer& about) {
    about.output({.name = "hter",
                  .label = "HTER",
                  .long_label = "half total error rate",
                  .meaning = "the mean of FMR and FNMR",
                  .unit = mb::Unit::percent});
  }

  mb::Figure evaluate(const mb::Evidence& seen) const {
    const mb::OperatingPoint point = seen.roc.at(threshold_);
    if (const char* reason = point.incomplete()) return mb::undefined(reason);
    return (point.fmr().value + point.fnmr().value) / 2;
  }

 private:
  double threshold_;
};

}  // namespace

MATCHBENCH_PLUGINS(Hter)
