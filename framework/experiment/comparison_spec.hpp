// The entries of `comparisons`. Systems and metrics are known to exist; cohorts wait for the data.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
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

enum class ComparisonKind { difference, interaction, permutation, anova, stability };

struct ComparisonSpec {
  std::string name;
  ComparisonKind kind{};
  ComparedValue value;
  std::vector<std::string> systems;
  std::vector<ComparedCohort> cohorts;
  std::size_t first_group = 0;  ///< Of a permutation test: how many of `systems` are of the first origin.
  AttributeName between;        ///< Splits raters into groups; may be empty for `stability`.
  AttributeName within;         ///< For `stability` it is typed as `across`.
  ComparedValue rater_value;    ///< What `stability` reads for ratings.
};

/// The attributes and the labels, still percent-encoded, in a name such as `race=a&sex=f`. None for `all`.
struct CohortParts {
  explicit CohortParts(std::string_view cohort);

  std::vector<std::string> attributes, labels;
};

}  // namespace matchbench
