#include "counting/tallies/matrix_counter.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace matchbench {

MatrixCounter::MatrixCounter(const Cohorts& cohorts, Edges edges)
    : cohorts_(&cohorts),
      edges_(std::move(edges)),
      width_(static_cast<std::uint32_t>(edges_.slot_count() + 1)),
      bin_slots_(edges_.slots_of_bins()) {
  std::ranges::replace(bin_slots_, Edges::busy, width_ - 1);
  for (const Crossing& crossing : cohorts.crossings())
    counts_.emplace_back(crossing.rows.size() * crossing.columns.size() * width_);
}

std::uint64_t* MatrixCounter::row_of(std::size_t crossing, std::uint32_t row) {
  const Crossing& classes = cohorts_->crossings()[crossing];
  return &counts_[crossing][classes.row_classes[row] * classes.columns.size() * width_];
}

std::size_t MatrixCounter::add(const ScoreRun& run, std::uint32_t row, const std::uint32_t* columns,
                               std::uint32_t* work) {
  const std::span binned(work, edges_.bin(run, work));
  const std::uint32_t* bin_slots = bin_slots_.data();
  const std::uint32_t width = width_;
  for (std::size_t crossing = 0; crossing < counts_.size(); ++crossing) {
    const std::uint32_t* classes = cohorts_->crossings()[crossing].column_classes.data();
    std::uint64_t* counts = row_of(crossing, row);
    for (const auto entry : binned)
      ++counts[classes[columns[entry & 0xFFFFU]] * width + bin_slots[entry >> 16U]];
  }
  std::size_t busy = 0;
  for (const auto entry : binned) {
    work[busy] = entry;
    busy += bin_slots[entry >> 16U] == width - 1 ? 1 : 0;
  }
  return busy;
}

void MatrixCounter::add(Cell cell, ScoreKey key) {
  const std::size_t slot = edges_.slot_of(key);
  for (std::size_t crossing = 0; crossing < counts_.size(); ++crossing) {
    const std::size_t column_class = cohorts_->crossings()[crossing].column_classes[cell.column];
    ++row_of(crossing, cell.row)[column_class * width_ + slot];
  }
}

void MatrixCounter::finish(Tally& tally) const {
  for (std::size_t index = 0; index < counts_.size(); ++index) {
    const Crossing& crossing = cohorts_->crossings()[index];
    for (std::size_t pair = 0; pair * width_ < counts_[index].size(); ++pair) {
      const auto counts = std::span(counts_[index]).subspan(pair * width_, width_ - 1);
      if (std::ranges::max(counts) == 0) continue;
      const Cell cell{crossing.rows[pair / crossing.columns.size()],
                      crossing.columns[pair % crossing.columns.size()]};
      for (const auto division : crossing.divisions) {
        cohorts_->for_each_cohort(cohorts_->divisions()[division], cell, [&](std::uint32_t cohort) {
          add_counts(tally.cohorts[cohort].slots, {counts.begin(), counts.end()});
        });
      }
    }
  }
}

}  // namespace matchbench
