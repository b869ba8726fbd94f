#include "report/privacy/small_cohorts.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <string_view>

#include "matchbench/abi.h"
#include "protocol/grouping.hpp"
#include "report/privacy/privacy.hpp"

namespace matchbench {
namespace {

struct Headcount {
  std::string cohort;
  double people;
};

/// Sets of cohorts whose same-person errors add up: first the total, which is `all` or a cohort of a coarser
/// grouping, and then its parts.
std::vector<std::vector<Headcount>> sums_of_cohorts(const Results& results) {
  std::vector<std::vector<Headcount>> groupings{{{"all", HUGE_VAL}}};
  for (const GroupingInfo& grouping : results.groupings) {
    if (grouping.crossed || grouping.people.size() != grouping.cohorts.size()) continue;
    auto& cohorts = groupings.emplace_back();
    for (std::size_t i = 0; i < grouping.cohorts.size(); ++i)
      cohorts.push_back({grouping.cohorts[i], grouping.people[i]});
  }
  const auto terms_of = [](const Headcount& one) {
    const auto terms = CohortKey::parse(one.cohort).terms;
    return std::set(terms.begin(), terms.end());
  };
  std::vector<std::vector<Headcount>> sums;
  for (const auto& coarse : groupings) {
    for (const auto& fine : groupings) {
      if (coarse.empty() || fine.empty() || terms_of(fine[0]).size() <= terms_of(coarse[0]).size()) continue;
      for (const Headcount& total : coarse) {
        auto& sum = sums.emplace_back(1, total);
        std::ranges::copy_if(fine, std::back_inserter(sum),
                             [&, shared = terms_of(total)](const Headcount& part) {
                               return std::ranges::includes(terms_of(part), shared);
                             });
        if (sum.size() == 1) sums.pop_back();
      }
    }
  }
  return sums;
}

/// Different-person pairs also lie across cohorts, so their figures do not add up; nor do AUC and EER.
std::set<std::pair<std::string, std::string>> outputs_that_do_not_add_up(const Results& results) {
  std::set<std::pair<std::string, std::string>> kept;
  for (const MetricInfo& metric : results.metric_infos) {
    for (const OutputInfo& output : metric.outputs) {
      if (output.type == MB_OUTPUT_OF_NON_MATED || output.type == MB_OUTPUT_OF_CURVE ||
          output.role == OutputRole::threshold)
        kept.emplace(metric.name, output.name);
      if (output.type == MB_OUTPUT_OF_NON_MATED) kept.emplace(metric.name, output.events);
    }
  }
  return kept;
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
  if (!listed_.empty()) add_complements(results);
}

void SmallCohorts::add_complements(const Results& results) {
  kept_by_complements_ = outputs_that_do_not_add_up(results);
  const auto is_hidden = [&](const Headcount& one) {
    return contains(one.cohort) || is_complement(one.cohort);
  };
  // What a sum gives away is one hidden term, or several that together are still very few people.
  const auto complement = [&](std::vector<Headcount> sum) {
    const auto hidden = std::ranges::partition(sum, std::not_fn(is_hidden));
    double people = 0;
    for (const Headcount& one : hidden) people += one.people;
    if (people == 0 || (hidden.size() > 1 && people >= fewest_people_shown)) return false;
    const auto next = std::ranges::min_element(sum.begin(), hidden.begin(), {}, [](const Headcount& one) {
      return std::pair(one.people, one.cohort);
    });
    if (next == hidden.begin() || next->cohort == "all") return false;
    complements_.push_back(next->cohort);
    return true;
  };
  const auto sums = sums_of_cohorts(results);
  while (std::ranges::count_if(sums, complement) > 0) {
  }
}

bool SmallCohorts::is_complement(const std::string& cohort) const {
  return std::ranges::count(complements_, cohort) > 0;
}

bool SmallCohorts::hides(const std::string& cohort, const std::string& metric,
                         const std::string& output) const {
  const bool size = is_counts(metric) && !output.starts_with("failed");
  return contains(cohort) ||
         (is_complement(cohort) && !size && !kept_by_complements_.contains({metric, output}));
}

void SmallCohorts::add_small(const GroupingInfo& grouping) {
  const bool personal = is_personal(grouping.name);
  for (std::size_t i = 0; i < grouping.cohorts.size(); ++i) {
    const std::string& cohort = grouping.cohorts[i];
    const bool few = i < grouping.people.size() && grouping.people[i] < fewest_people_shown;
    const auto is_small = [&](const char* side) {
      return contains(CohortKey::parse(cohort).side(side).name());
    };
    const bool by_side =
        grouping.crossed && !small_.empty() && (is_small("probe.") || is_small("reference."));
    if (!personal && !few && !by_side) continue;
    small_.insert({cohort, grouping.name});
    if (!personal && !grouping.crossed) listed_.push_back(cohort);
  }
}

bool SmallCohorts::is_personal(const std::string& cohort) const {
  return std::ranges::any_of(CohortKey::parse(cohort).attributes(),
                             [&](const auto& name) { return personal_.contains(without_side(name)); });
}

bool SmallCohorts::any_among(const std::set<CohortKey::Term>& terms, const std::string& metric,
                             const std::string& output) const {
  const auto is_among = [&](const std::string& cohort) {
    return hides(cohort, metric, output) &&
           std::ranges::all_of(CohortKey::parse(cohort).terms,
                               [&](const auto& term) { return terms.contains(term); });
  };
  return std::ranges::any_of(
             terms, [&](const auto& term) { return personal_.contains(without_side(term.attribute)); }) ||
         std::ranges::any_of(listed_, is_among) || std::ranges::any_of(complements_, is_among);
}

}  // namespace matchbench
