// Cohorts' names, such as `race=asian&sex=f`: the one place that writes and reads them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace matchbench {

/// A cohort as attributes with their labels, both in plain text. `all` has none.
struct CohortKey {
  struct Term {
    std::string attribute, label;
    auto operator<=>(const Term&) const = default;
  };
  std::vector<Term> terms;

  /// Text without `=`, such as `all`, gives no terms.
  static CohortKey parse(std::string_view name);
  /// With `%`, `&` and `=` percent-encoded inside attributes and labels.
  std::string name() const;

  std::vector<std::string> attributes() const;
  std::vector<std::string> labels() const;
  bool has(std::string_view attribute) const;
  /// The same attributes with `*` for each label: the name of the cohort's grouping.
  CohortKey grouping() const;
  /// With `probe.` or `reference.` before each attribute.
  CohortKey on_side(std::string_view prefix) const;
  /// The reverse: the terms that have that prefix, without it.
  CohortKey side(std::string_view prefix) const;
  /// The terms of this and then of `other`.
  CohortKey joined(const CohortKey& other) const;

  auto operator<=>(const CohortKey&) const = default;
};

/// The name of the cohort that has one attribute.
std::string cohort_name(const std::string& attribute, const std::string& label);

}  // namespace matchbench
