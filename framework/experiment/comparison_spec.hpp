// The entries of `comparisons`. Systems and metrics are known to exist; cohorts wait for the data.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/results/comparison_kind.hpp"
#include "protocol/condition.hpp"

namespace matchbench {

/// A reference such as `own.fnmr`.
struct ComparedValue {
  std::string metric, output;
  Location where;

  std::string text() const { return metric + '.' + output; }
};

struct ComparedCohort {
  std::string name = "all";
  Location where;
};

struct ComparisonSpec {
  std::string name;
  ComparisonKind kind{};
  ComparedValue value;
  std::vector<std::string> systems;
  std::vector<ComparedCohort> cohorts;
  std::vector<AttributeName> adjust_for;  ///< Held equal in a difference between two cohorts.
  std::size_t first_group = 0;  ///< Of a permutation test: how many of `systems` are of the first origin.
  std::array<std::string, 2> origins;  ///< Their names.
  AttributeName between;               ///< Splits raters into groups; may be empty for `stability`.
  AttributeName within;                ///< For `stability` it is typed as `across`.
  ComparedValue rater_value;           ///< What `stability` reads for ratings.
};

}  // namespace matchbench
