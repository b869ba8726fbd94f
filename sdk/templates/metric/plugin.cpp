#include <matchbench/metric.hpp>

namespace {

/// The share of mated pairs accepted at a target FMR. Replace `outputs` and `evaluate` with your own.
class Metric {
 public:
  static constexpr auto name = "@NAME@";
  static constexpr auto version = "0.1";
  static constexpr auto help = "The true match rate at a target FMR";
  static constexpr std::array options{mb::rate_option("fmr", "the largest allowed false match rate", "1e-3")};
  // What an output is decides how its interval is made.
  static constexpr std::array outputs{mb::proportion_output("rate", MB_OUTPUT_OF_MATED, mb::Better::higher)};

  explicit Metric(const mb::Settings& settings) : target_(settings.rate("fmr")) {}

  /// Saying what will be read lets the host count less.
  mb::Needs needs() const { return {.fmrs = {&target_, 1}}; }

  /// Called for each cohort and each bootstrap replicate, from many threads at once.
  mb::Figure evaluate(const mb::Evidence& seen) const {
    return seen.roc.at_fmr(target_, seen.threshold_source).tmr();
  }

 private:
  mb::Rate target_;
};

}  // namespace

MATCHBENCH_PLUGINS(Metric)
