#include "matchbench/metric.hpp"

namespace {

class APrime : public mb::DecisionMetric {
 public:
  static constexpr auto name = "a_prime";
  static constexpr auto help = R"(A': the area under the ROC, estimated from the hit and false-alarm rates

With hit rate H above false-alarm rate F, Pollack and Norman's (1964) estimate is 1/2 + (H - F)(1
+ H - F) / (4H(1 - F)). It is 1/2 where they are equal, and 1 - A'(F, H) where H is lower. For
ratings the cut is the system's `same`. On a scale where 1 is "surely the same", `threshold: 3`
counts 1 to 3 as "same". It is undefined for a rater who saw only one kind of pair.)";
  static constexpr std::array outputs{
      mb::proportion_output("a_prime", MB_OUTPUT_OF_CURVE, mb::Better::higher), hit_rate, false_alarm_rate};

  using DecisionMetric::DecisionMetric;

  static void describe(const mb::Describer& about) {
    about.heading("A′");
    about.output({.name = "a_prime",
                  .label = "A′",
                  .long_label = "accuracy of yes-or-no decisions",
                  .meaning = "the area under the ROC curve as one decision implies it, where 0.5 is chance "
                             "and 1 is perfect"});
    describe_rates(about);
  }

  std::array<mb::Figure, 3> evaluate(const mb::Evidence& seen) const {
    const mb::OperatingPoint point = decisions(seen);
    const char* reason = point.incomplete();
    return {reason != nullptr ? mb::undefined(reason) : area(point.tmr().value, point.fmr().value),
            point.tmr(), point.fmr()};
  }

 private:
  /// The published formula holds above chance only; below it, the area is the mirror image.
  static double area(double hits, double false_alarms) {
    if (hits == false_alarms) return 0.5;
    const auto [low, high] = std::minmax(hits, false_alarms);
    const double beyond_chance = (high - low) * (1 + high - low) / (4 * high * (1 - low));
    return 0.5 + std::copysign(std::min(beyond_chance, 0.5), hits - false_alarms);
  }
};

}  // namespace

MATCHBENCH_PLUGINS(APrime)
