#include "protocol/cohorts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <mutex>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "stats/scan_kernels.hpp"

namespace matchbench {

namespace {

/// The grouping's number for a pair or `no_index`, and likewise with its sides swapped.
std::array<std::uint32_t, 2> numbers_of(const Pairs& pairs, const Division& division, Cell cell) {
  const Grouping& grouping = division.grouping;
  if (grouping.attributes().empty()) return {0, no_index};
  const std::uint32_t one = pairs.probe_of(cell);
  const std::uint32_t other = pairs.reference_of(cell);
  return {grouping.cohort_of(one, other, pairs.kind_of(cell)),
          division.both_sides ? grouping.cohort_of(other, one, pairs.kind_of(cell)) : no_index};
}

}  // namespace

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

void Cohorts::look_up(const Division& division, std::span<const KeyedPair> some,
                      std::span<std::array<std::uint32_t, 2>> found) const {
  if (division.grouping.attributes().empty()) {
    std::ranges::fill(found, std::array{division.first, no_index});
    return;
  }
  for (std::size_t i = 0; i < some.size(); ++i) found[i] = numbers_of(pairs(), division, some[i].cell);
  for (auto& numbers : found.first(some.size())) {
    for (std::uint32_t& number : numbers) number = number != no_index ? division.cohort_at[number] : no_index;
  }
}

std::vector<std::uint64_t> Cohorts::count_mated(const Division& division) const {
  std::vector<std::uint64_t> counts(division.grouping.size());
  std::mutex merging;
  for_each_range(mated_.size(), [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint32_t> own(counts.size());
    for (const Cell cell : mated().subspan(begin, end - begin)) {
      if (roster_->mated_role(cell) != division.role) continue;
      for (const std::uint32_t number : numbers_of(pairs(), division, cell)) {
        if (number != no_index) ++own[number];
      }
    }
    const std::scoped_lock lock(merging);
    std::ranges::transform(counts, own, counts.begin(), std::plus());
  });
  return counts;
}

std::vector<std::vector<std::uint32_t>> Cohorts::mated_subjects() const {
  std::vector<std::vector<std::uint32_t>> subjects(cohorts_.size());
  for_each_index(divisions_.size(), [&](std::size_t index) {
    const Division& division = divisions_[index];
    // The cohort in which each subject was last listed.
    std::vector<std::uint32_t> listed(roster_->subjects.size(), no_index);
    for (const Cell cell : mated_) {
      if (roster_->mated_role(cell) != division.role) continue;
      const std::uint32_t subject = roster_->probes.subjects[pairs().probe_of(cell)];
      for_each_cohort(division, cell, [&](std::uint32_t cohort) {
        if (std::exchange(listed[subject], cohort) != cohort) subjects[cohort].push_back(subject);
      });
    }
  });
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
