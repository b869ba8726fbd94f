#include "pipeline/headcount.hpp"

#include <algorithm>
#include <cstdint>
#include <set>
#include <vector>

namespace matchbench {
namespace {

std::vector<double> count_people(const Cohorts& cohorts, const Division& division) {
  const Pairs& pairs = cohorts.pairs();
  std::vector<double> people;
  for (const Cohort& cohort : cohorts.cohorts().subspan(division.first, division.count)) {
    // A cohort of probes is about those probes' subjects, however many others they are compared with.
    const bool one_side = division.grouping.sided() && !division.crossed && cohort.mated > 0;
    const std::uint64_t subjects = one_side ? cohort.mated_subjects : cohort.subjects;
    people.push_back(
        static_cast<double>(pairs.has_subjects() ? subjects : cohort.mated + 2 * cohort.non_mated));
  }
  if (pairs.raters() == nullptr) return people;
  std::vector<std::set<std::uint32_t>> raters(division.count);
  std::set<std::uint32_t> everyone;
  for (std::uint32_t entry = 0; entry < pairs.columns(); ++entry) {
    const std::uint32_t rater = pairs.raters()->codes[pairs.kind_of({0, entry})];
    everyone.insert(rater);
    cohorts.for_each_cohort({0, entry}, evaluated, [&](std::uint32_t cohort) {
      if (cohort >= division.first && cohort - division.first < division.count)
        raters[cohort - division.first].insert(rater);
    });
  }
  // A cohort that all the raters saw singles none of them out.
  for (std::size_t i = 0; i < people.size(); ++i) {
    if (raters[i].size() < everyone.size())
      people[i] = std::min(people[i], static_cast<double>(raters[i].size()));
  }
  return people;
}

}  // namespace

void add_cohorts(const Cohorts& cohorts, const Division& division, GroupingInfo& grouping) {
  const auto earlier = std::ssize(grouping.cohorts);
  const std::vector<double> people = count_people(cohorts, division);
  for (std::size_t i = 0; i < people.size(); ++i) {
    const std::string& name = cohorts.cohorts()[division.first + i].name;
    const auto place = std::find(grouping.cohorts.begin(), grouping.cohorts.begin() + earlier, name) -
                       grouping.cohorts.begin();
    if (place == earlier) {
      grouping.cohorts.push_back(name);
      grouping.people.push_back(people[i]);
    } else {
      double& fewest = grouping.people[static_cast<std::size_t>(place)];
      fewest = std::min(fewest, people[i]);
    }
  }
}

}  // namespace matchbench
