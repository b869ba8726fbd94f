#include "report/privacy/small_cohorts.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include "protocol/grouping.hpp"
#include "report/privacy/privacy.hpp"

namespace matchbench {
namespace {

/// The cohorts on the two sides of a cell of an FMR matrix.
std::vector<std::string> sides_of(const std::string& cell) {
  std::map<bool, CohortKey> sides;
  for (const auto& [attribute, label] : CohortKey::parse(cell).terms)
    sides[attribute.starts_with("probe.")].terms.push_back({without_side(attribute), label});
  return {sides[true].name(), sides[false].name()};
}

}  // namespace

SmallCohorts::SmallCohorts(const Results& results) {
  for (const GroupingInfo& grouping : results.groupings) {
    const auto attributes = CohortKey::parse(grouping.name).attributes();
    if (attributes.size() == 1 && !grouping.people.empty() &&
        std::ranges::all_of(grouping.people, [](double people) { return people <= 1; }))
      personal_.insert(without_side(attributes[0]));
  }
  for (const bool cells : {false, true}) {
    for (const GroupingInfo& grouping : results.groupings) {
      if (grouping.crossed == cells) add_small(grouping);
    }
  }
  // A cohort that has samples but no pairs was not counted.
  std::set<std::string_view> counted{"all"};
  for (const GroupingInfo& grouping : results.groupings) {
    counted.insert(grouping.name);
    counted.insert(grouping.cohorts.begin(), grouping.cohorts.end());
  }
  for (const MetricRow& row : results.metrics) {
    if (!counted.contains(row.cohort)) small_.insert(row.cohort);
  }
}

void SmallCohorts::add_small(const GroupingInfo& grouping) {
  const bool personal = is_personal(grouping.name);
  for (std::size_t i = 0; i < grouping.cohorts.size(); ++i) {
    const std::string& cohort = grouping.cohorts[i];
    const bool few = i < grouping.people.size() && grouping.people[i] < fewest_people_shown;
    const bool by_side =
        grouping.crossed && !small_.empty() &&
        std::ranges::any_of(sides_of(cohort), [&](const auto& side) { return contains(side); });
    if (!personal && !few && !by_side) continue;
    small_.insert({cohort, grouping.name});
    if (!personal && !grouping.crossed) listed_.push_back(cohort);
  }
}

bool SmallCohorts::is_personal(const std::string& cohort) const {
  return std::ranges::any_of(CohortKey::parse(cohort).attributes(),
                             [&](const auto& name) { return personal_.contains(without_side(name)); });
}

bool SmallCohorts::any_among(const std::set<CohortKey::Term>& terms) const {
  const auto is_among = [&](const CohortKey::Term& term) { return terms.contains(term); };
  return std::ranges::any_of(
             terms, [&](const auto& term) { return personal_.contains(without_side(term.attribute)); }) ||
         std::ranges::any_of(listed_, [&](const auto& cohort) {
           return std::ranges::all_of(CohortKey::parse(cohort).terms, is_among);
         });
}

}  // namespace matchbench
