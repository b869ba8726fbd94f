#include "matchbench/metric.hpp"

namespace {

class RatesAtThreshold {
 public:
  static constexpr auto name = "rates_at_threshold";
  static constexpr auto help = "Error rates at a given threshold";
  static constexpr std::array options{
      mb::number_option("threshold", "the least alike score that is accepted, in the system's own units")};

  explicit RatesAtThreshold(const mb::Settings& settings) : threshold_(settings.number("threshold")) {}

  mb::Needs needs() const { return {.thresholds = {&threshold_, 1}}; }

  mb::OperatingPoint evaluate(const mb::Evidence& seen) const { return seen.roc.at(threshold_); }

 private:
  double threshold_;
};

}  // namespace

MATCHBENCH_PLUGINS(RatesAtThreshold)
