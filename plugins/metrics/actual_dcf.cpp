#include "detection_cost.hpp"

namespace detection {

class ActualDcf {
 public:
  static constexpr auto name = "actual_dcf";
  static constexpr auto help = R"(Normalised detection cost of log-likelihood ratios at the Bayes threshold

This is the cost of `min_dcf`, but at the threshold that Bayes' rule gives for the prior and the
costs. It exceeds 1 where trusting the scores is worse than ignoring them. With fewer than 30
errors of either kind, its interval reaches as far as those of FNMR and FMR together allow.)";
  static constexpr std::array options{Cost::options[0], Cost::options[1], Cost::options[2], base_option};
  static constexpr std::array outputs{
      mb::number_output("actual_dcf", mb::Better::lower, 0),
      mb::proportion_output("fnmr", MB_OUTPUT_OF_MATED), mb::proportion_output("fmr", MB_OUTPUT_OF_NON_MATED),
      mb::count_output("false_non_matches"), mb::count_output("false_matches")};

  explicit ActualDcf(const mb::Settings& settings)
      : cost_(settings), threshold_(std::log(cost_.of_fmr / cost_.of_fnmr) / log_of_base(settings)) {}

  mb::Needs needs() const { return {.thresholds = {&threshold_, 1}}; }

  static void describe(const mb::Describer& about) {
    about.heading("actual detection cost");
    mb::OperatingPoint::describe_outputs(about);
    about.output({.name = "actual_dcf",
                  .label = "actDCF",
                  .long_label = "actual detection cost",
                  .meaning =
                      "the cost of errors when the scores are taken at their word, where 0 is perfect and "
                      "1 is no better than ignoring them"});
  }

  std::array<mb::Figure, 5> evaluate(const mb::Evidence& seen) const {
    mb::OperatingPoint point = seen.roc.at(threshold_);
    if (seen.sign < 0) point.why_undefined = distances_are_no_ratios;
    const mb::Figure cost = point.incomplete() != nullptr ? mb::undefined(point.incomplete())
                                                          : cost_at({point.fmr().value, point.fnmr().value});
    const auto counts = point.figures();
    return {cost, point.fnmr(), point.fmr(), counts[4], counts[5]};
  }

  std::array<mb::Figure, 5> from_rates(std::span<const mb::ErrorRates> cohorts) const {
    return {cost_at(cohorts[0])};
  }

 private:
  double cost_at(mb::ErrorRates rates) const {
    return cost_.normalised(cost_.of_fnmr * rates.fnmr + cost_.of_fmr * rates.fmr);
  }

  Cost cost_;
  double threshold_;
};

}  // namespace detection

MATCHBENCH_PLUGINS(detection::ActualDcf)
