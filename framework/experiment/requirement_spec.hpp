// The entries of `requirements`.
#pragma once

#include <string>
#include <vector>

#include "experiment/comparison_spec.hpp"

namespace matchbench {

/// A limit on a figure, on the difference that a comparison finds, or on a collected sample.
struct RequirementSpec {
  std::string name;
  ComparedValue value;
  std::string comparison;  ///< Empty for a limit on `value` itself.
  std::string design;      ///< Set for a limit on the estimates from its collected sample.
  double limit = 0;
  Location where;         ///< Of the limit.
  bool at_least = false;  ///< Otherwise the limit is the most that is allowed.
  double confidence = 0.95;
  std::vector<std::string> systems;                 ///< Empty for all that have the figure.
  std::vector<std::vector<AttributeName>> cohorts;  ///< Groupings whose cohorts must meet it, besides `all`.
};

}  // namespace matchbench
