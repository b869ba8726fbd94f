#include "protocol/cohorts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "stats/scan_kernels.hpp"

namespace matchbench {

Cohorts::Cohorts(std::shared_ptr<const Roster> roster, const Request& request)
    : roster_(std::move(roster)),
      part_size_(request.part_size == 0 || request.part_size > longest_run ? longest_run
                                                                           : request.part_size) {
  // A larger matrix could not be read.
  constexpr std::size_t widest_matrix = 32;
  add_division({}, evaluated, false);
  for (const auto& attributes : request.groupings) add_division(attributes, evaluated, false);
  for (std::size_t i = 1; request.fmr_matrices && i <= request.groupings.size(); ++i) {
    const Grouping& grouping = divisions_[i].grouping;
    if (grouping.crossable() && grouping.size() <= widest_matrix)
      add_division(grouping.crossed(), evaluated, true);
  }
  if (request.development) add_division({}, developed, false);

  if (pairs().listed) {
    count_list();
  } else {
    find_grid_mates(request.memory);
    for (std::uint32_t division = 0; division < divisions_.size(); ++division) count_grid(division);
    cross_matrices();
  }
  if (request.development) {
    development_ = static_cast<std::uint32_t>(cohorts_.size() - 1);
    cohorts_.back().name = "development";
  }

  if (!pairs().has_subjects()) {
    for (auto& cohort : cohorts_) {
      cohort.subjects = cohort.mated + cohort.non_mated;
      cohort.mated_subjects = cohort.mated;
      cohort.subject_pairs = cohort.non_mated;
    }
  } else if (pairs().listed) {
    count_list_subjects(request.subject_pairs);
  } else {
    count_grid_subjects();
  }
}

void Cohorts::add_division(std::span<const AttributeName> attributes, Role role, bool crossed) {
  Division division{.grouping = Grouping(pairs(), attributes), .role = role, .crossed = crossed};
  division.both_sides = pairs().one_set && division.grouping.sided();
  const auto same = [&](const Division& other) {
    return other.role == role && other.grouping.name() == division.grouping.name();
  };
  if (!crossed || std::ranges::none_of(divisions_, same)) divisions_.push_back(std::move(division));
}

const Division* Cohorts::covering_division(std::size_t most) const {
  for (const auto& division : divisions().subspan(1)) {
    if (division.role != evaluated || division.crossed || division.both_sides || division.count > most)
      continue;
    std::uint64_t held = 0;
    for (const auto& cohort : cohorts().subspan(division.first, division.count)) held += cohort.non_mated;
    if (held == cohorts_[all].non_mated && held > 0) return &division;
  }
  return nullptr;
}

std::vector<std::uint64_t> Cohorts::count_mated(const Division& division) const {
  std::vector<std::uint64_t> counts(division.grouping.size());
  const auto see = [&](std::uint32_t number) {
    if (number != no_index) ++counts[number];
  };
  for (const Cell cell : mated_) {
    if (roster_->mated_role(cell) != division.role) continue;
    const std::uint32_t probe = pairs().probe_of(cell);
    const std::uint32_t reference = pairs().reference_of(cell);
    see(division.grouping.cohort_of(probe, reference, pairs().kind_of(cell)));
    if (division.both_sides) see(division.grouping.cohort_of(reference, probe, pairs().kind_of(cell)));
  }
  return counts;
}

std::vector<std::vector<std::uint32_t>> Cohorts::mated_subjects() const {
  std::vector<std::vector<std::uint32_t>> subjects(cohorts_.size());
  for (const Cell cell : mated_) {
    const std::uint32_t subject = roster_->probes.subjects[pairs().probe_of(cell)];
    for_each_cohort(cell, roster_->mated_role(cell), [&](std::uint32_t cohort) {
      if (subjects[cohort].empty() || subjects[cohort].back() != subject) subjects[cohort].push_back(subject);
    });
  }
  return subjects;
}

void Cohorts::number_cohorts(std::uint32_t index, std::span<const std::uint64_t> mated,
                             std::span<const std::uint64_t> non_mated) {
  Division& division = divisions_[index];
  const Grouping& grouping = division.grouping;
  division.first = static_cast<std::uint32_t>(cohorts_.size());
  division.cohort_at.assign(grouping.size(), no_index);
  std::uint64_t pairs_held = 0;
  for (std::uint32_t number = 0; number < grouping.size(); ++number) {
    if (mated[number] + non_mated[number] == 0 && !grouping.attributes().empty()) continue;
    division.cohort_at[number] = division.first + division.count++;
    cohorts_.push_back({grouping.cohort_name(number), index, mated[number], non_mated[number]});
    pairs_held += mated[number] + non_mated[number];
  }
  constexpr std::size_t plausible = 50;
  if (division.count > most_cohorts ||
      (!division.crossed && division.count > plausible && division.count > pairs_held / 2)) {
    throw InputError(
        fmt::format("`{}` makes {} cohorts out of {} pairs", grouping.name(), with_commas(division.count),
                    with_commas(pairs_held)),
        grouping.attributes().front().where,
        fmt::format(
            "group by attributes that many pairs share, into at most {} cohorts; is this a column of ids?",
            with_commas(most_cohorts)));
  }
}

}  // namespace matchbench
