#include "counting/tallies/mean_tally.hpp"

#include <algorithm>
#include <array>

namespace matchbench {
namespace {

/// Few enough scores to stay in the nearest cache.
constexpr std::uint32_t terms_at_once = 1024;

void add_list_terms(const Cohorts& cohorts, const Metric& metric, const Tile& tile, const Block& block,
                    std::span<ExactSum> sums) {
  Buffer<double> terms(tile.columns);
  for (std::size_t at = 0; at < terms.size(); ++at) terms[at] = block.at(0, at);
  metric.transform(false, terms);
  const ListPart& part = cohorts.part(tile.column);
  std::uint32_t start = 0;
  for (const auto [cohort, end] : part.runs) {
    if (!cohorts.division_of(cohort).crossed) {
      for (const auto at : part.offsets().subspan(start, end - start)) sums[cohort].add(terms[at]);
    }
    start = end;
  }
}

}  // namespace

std::span<ExactSum> MeanTally::own_sums() {
  auto& sums = sums_.local();
  if (sums.empty()) {
    for (const Division& division : cohorts_->divisions()) {
      if (!division.crossed) sums.resize(std::max<std::size_t>(sums.size(), division.first + division.count));
    }
  }
  return sums;
}

void MeanTally::add_run(Cell first, std::span<const double> terms, std::span<ExactSum> sums) const {
  const Roster& roster = cohorts_->roster();
  std::array<std::uint8_t, terms_at_once> roles{};
  for (std::uint32_t at = 0; at < terms.size(); ++at) {
    const auto status = roster.status({first.row, first.column + at});
    roles[at] = status.mated ? 0 : status.role;
  }
  for (const Division& division : cohorts_->divisions()) {
    if (division.crossed) continue;
    for (std::uint32_t at = 0; at < terms.size(); ++at) {
      if (roles[at] != division.role) continue;
      cohorts_->for_each_cohort(division, {first.row, first.column + at},
                                [&](std::uint32_t cohort) { sums[cohort].add(terms[at]); });
    }
  }
}

void MeanTally::add(const Tile& tile, const Block& block) {
  const Pairs& pairs = cohorts_->pairs();
  const auto sums = own_sums();
  if (pairs.listed) return add_list_terms(*cohorts_, *metric_, tile, block, sums);
  std::array<double, terms_at_once> terms{};
  for (std::uint32_t i = 0; i < tile.rows; ++i) {
    const std::uint32_t row = tile.row + i;
    const std::uint32_t start = pairs.one_set ? std::max(tile.column, row + 1) : tile.column;
    for (std::uint32_t j = start - tile.column; j < tile.columns; j += terms_at_once) {
      const auto run = std::span(terms).first(std::min(terms_at_once, tile.columns - j));
      for (std::size_t at = 0; at < run.size(); ++at) run[at] = block.at(i, j + at);
      metric_->transform(false, run);
      add_run({row, tile.column + j}, run, sums);
    }
  }
}

void MeanTally::merge(Unpacker& packed) {
  const auto others = packed.array<ExactSum>();
  const auto sums = own_sums();
  for (std::size_t cohort = 0; cohort < others.size(); ++cohort) sums[cohort].add(others[cohort]);
}

std::vector<ExactSum> MeanTally::non_mated_sums() const {
  std::vector<ExactSum> total;
  for (const auto& sums : sums_) {
    total.resize(sums.size());
    for (std::size_t cohort = 0; cohort < sums.size(); ++cohort) total[cohort].add(sums[cohort]);
  }
  return total;
}

}  // namespace matchbench
