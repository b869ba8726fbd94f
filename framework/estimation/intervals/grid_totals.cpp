#include "estimation/intervals/grid_totals.hpp"

#include <algorithm>

namespace matchbench {
namespace {

/// Replaces each unit's repeats by one entry with their count. `places` is all 0 between calls.
void count_repeats(std::vector<CountedUnit>& members, std::vector<std::uint32_t>& places) {
  std::uint32_t size = 0;
  for (const CountedUnit member : members) {
    auto& place = places[member.unit];
    if (place == 0) members[(place = ++size) - 1] = {member.unit, 0};
    members[place - 1].count += member.count;
  }
  members.resize(size);
  members.shrink_to_fit();
  for (const CountedUnit member : members) places[member.unit] = 0;
}

}  // namespace

GridTotals::GridTotals(const Cohorts& cohorts, std::span<const std::uint32_t> units)
    : cohorts_(&cohorts), overlaps_(cohorts.cohorts().size()) {
  std::vector<std::uint32_t> places(*std::max_element(units.begin(), units.end()) + 1);
  const auto members_of = [&](const std::vector<std::vector<std::uint32_t>>& classes, const Side& side) {
    std::vector<Members> all;
    for (const auto& samples : classes) {
      Members& members = all.emplace_back();
      for (const auto sample : samples) members.push_back({units[side.subjects[sample]], 1});
      count_repeats(members, places);
    }
    return all;
  };
  for (const auto& division : cohorts.divisions()) {
    classes_.push_back({members_of(division.class_rows, cohorts.roster().probes),
                        members_of(division.class_columns, cohorts.roster().references)});
    cohorts.for_each_overlap(division, [&](std::uint32_t cohort, std::uint32_t subject, std::uint64_t cells) {
      overlaps_[cohort].push_back({units[subject], static_cast<std::uint32_t>(cells)});
    });
  }
  for (auto& overlap : overlaps_) count_repeats(overlap, places);
}

std::vector<WeightSums> GridTotals::operator()(const UnitWeights* weights) const {
  std::vector<WeightSums> totals(overlaps_.size());
  for (std::size_t index = 0; index < classes_.size(); ++index) {
    const Division& division = cohorts_->divisions()[index];
    std::vector<WeightSums> columns;
    for (const auto& members : classes_[index].columns)
      columns.push_back(total_weight(members, weights, false));
    for (std::size_t row_class = 0; row_class < division.routes.size(); ++row_class) {
      const WeightSums rows = total_weight(classes_[index].rows[row_class], weights, false);
      for (const Route route : division.routes[row_class]) {
        for (std::size_t lane = 0; lane < block_replicates; ++lane) {
          totals[route.cohort][lane] += rows[lane] * columns[route.column_class][lane];
        }
      }
    }
    const std::uint64_t ways_round = cohorts_->pairs().one_set && !division.both_sides ? 2 : 1;
    for (auto cohort = division.first; cohort < division.first + division.count; ++cohort) {
      const WeightSums overlap = total_weight(overlaps_[cohort], weights, true);
      for (std::size_t lane = 0; lane < block_replicates; ++lane) {
        totals[cohort][lane] = (totals[cohort][lane] - overlap[lane]) / ways_round;
      }
    }
  }
  return totals;
}

}  // namespace matchbench
