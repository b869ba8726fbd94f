// Which cohorts are too small to show, and which are named after a person.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/results/cohort_key.hpp"
#include "base/results/results.hpp"

namespace matchbench {

class SmallCohorts {
 public:
  explicit SmallCohorts(const Results& results);

  /// Attributes whose labels are ids: the usual ones, and any that has one person to a label.
  [[nodiscard]] const std::set<std::string>& personal_attributes() const { return personal_; }
  [[nodiscard]] bool is_personal(const std::string& cohort) const;
  /// Also true of a grouping's own name, if figures across its cohorts would give a small one's away.
  [[nodiscard]] bool contains(const std::string& cohort) const { return small_.contains(cohort); }
  /// Whether a small cohort can be made of `terms`.
  [[nodiscard]] bool any_among(const std::set<CohortKey::Term>& terms) const;
  /// Those that can be named, apart from the cells of FMR matrices.
  [[nodiscard]] const std::vector<std::string>& listed() const { return listed_; }

 private:
  /// The cells of an FMR matrix must come after the cohorts on their sides.
  void add_small(const GroupingInfo& grouping);

  std::set<std::string> personal_{"id", "subject", "rater", "path"};
  std::set<std::string> small_;
  std::vector<std::string> listed_;
};

}  // namespace matchbench
