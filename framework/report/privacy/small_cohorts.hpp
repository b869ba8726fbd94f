// Which cohorts are too small to show, and which are named after a person.
#pragma once

#include <set>
#include <string>
#include <utility>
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
  /// Cohorts that are not small, but whose errors, taken from a total, would leave a small one's.
  [[nodiscard]] const std::vector<std::string>& complements() const { return complements_; }
  [[nodiscard]] bool is_complement(const std::string& cohort) const;
  /// Whether an output is withheld for a cohort. A complement keeps those that do not add up to a total's.
  [[nodiscard]] bool hides(const std::string& cohort, const std::string& metric,
                           const std::string& output) const;
  /// Whether a cohort for which the output is withheld can be made of `terms`.
  [[nodiscard]] bool any_among(const std::set<CohortKey::Term>& terms, const std::string& metric,
                               const std::string& output) const;
  /// Those that can be named, apart from the cells of FMR matrices.
  [[nodiscard]] const std::vector<std::string>& listed() const { return listed_; }

 private:
  /// The cells of an FMR matrix must come after the cohorts on their sides.
  void add_small(const GroupingInfo& grouping);
  void add_complements(const Results& results);

  std::set<std::string> personal_{"id", "subject", "rater", "path"};
  std::set<std::string> small_;
  std::vector<std::string> listed_, complements_;
  std::set<std::pair<std::string, std::string>> kept_by_complements_;  ///< Metric and output.
};

}  // namespace matchbench
