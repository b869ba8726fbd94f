// What the metrics of costs and likelihood ratios share.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <string>

#include "matchbench/metric.hpp"

namespace detection {

/// The expected cost of errors, divided by that of the better of accepting and rejecting everything, as in
/// NIST's speaker recognition evaluations.
struct Cost {
  static constexpr std::array options{
      mb::number_option("prior", "the chance that a pair is mated", "0.01", 1e-12, 1 - 1e-12),
      mb::number_option("false_non_match_cost", "the cost of a miss", "1", 1e-12, 1e12),
      mb::number_option("false_match_cost", "the cost of a false alarm", "1", 1e-12, 1e12)};

  explicit Cost(const mb::Settings& settings)
      : of_fnmr(settings.number("prior") * settings.number("false_non_match_cost")),
        of_fmr((1 - settings.number("prior")) * settings.number("false_match_cost")) {}

  double normalised(double cost) const { return cost / std::min(of_fnmr, of_fmr); }

  double of_fnmr, of_fmr;
};

inline constexpr mb_option base_option =
    mb::choice_option("base", "the base of the logarithms that the scores are", "e|2|10", "e");

/// What turns a score into a natural logarithm.
inline double log_of_base(const mb::Settings& settings) {
  const std::string base(settings.text("base"));
  return base == "e" ? 1 : base == "2" ? std::numbers::ln2 : std::numbers::ln10;
}

inline constexpr const char* distances_are_no_ratios = "a distance is not a log-likelihood ratio";

}  // namespace detection
