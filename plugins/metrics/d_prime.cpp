#include <boost/math/special_functions/erf.hpp>
#include <numbers>

#include "matchbench/metric.hpp"

namespace {

class DPrime : public mb::DecisionMetric {
 public:
  static constexpr auto name = "d_prime";
  static constexpr auto help = R"(d': the sensitivity index, from the hit and false-alarm rates

It is z(hit rate) - z(false-alarm rate). Each rate is taken as (x + 0.5) / (n + 1), so that a
perfect rater has a finite value. The cut is as for `a_prime`.)";
  static constexpr std::array outputs{mb::number_output("d_prime", mb::Better::higher), hit_rate,
                                      false_alarm_rate};

  using DecisionMetric::DecisionMetric;

  static void describe(const mb::Describer& about) {
    about.heading("d′");
    about.output({.name = "d_prime",
                  .label = "d′",
                  .long_label = "sensitivity index",
                  .meaning = "how many standard deviations lie between same-person and different-person "
                             "pairs, where 0 is chance"});
    describe_rates(about);
  }

  std::array<mb::Figure, 3> evaluate(const mb::Evidence& seen) const {
    const mb::OperatingPoint point = decisions(seen);
    const char* reason = point.incomplete();
    const double index = -z(point.false_non_matches, point.mated) - z(point.false_matches, point.non_mated);
    return {reason != nullptr ? mb::undefined(reason) : index, point.tmr(), point.fmr()};
  }

 private:
  static double z(std::uint64_t errors, std::uint64_t trials) {
    const double rate = (static_cast<double>(errors) + 0.5) / (static_cast<double>(trials) + 1);
    return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * rate);
  }
};

}  // namespace

MATCHBENCH_PLUGINS(DPrime)
