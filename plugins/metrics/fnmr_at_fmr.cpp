#include "matchbench/metric.hpp"

namespace {

/// FNMR at the most lenient threshold whose FMR does not exceed the target. No interpolation.
class FnmrAtFmr {
 public:
  static constexpr auto name = "fnmr_at_fmr";
  static constexpr auto help = "Error rates at the most lenient threshold that meets a target FMR";
  static constexpr std::array options{mb::rate_option("fmr", "largest allowed false match rate")};

  explicit FnmrAtFmr(const mb::Settings& settings) : target_(settings.rate("fmr")) {}

  mb::Needs needs() const { return {.fmrs = {&target_, 1}}; }

  mb::OperatingPoint evaluate(const mb::Evidence& seen) const {
    return seen.roc.at_fmr(target_, seen.threshold_source);
  }

 private:
  mb::Rate target_;
};

}  // namespace

MATCHBENCH_PLUGINS(FnmrAtFmr)
