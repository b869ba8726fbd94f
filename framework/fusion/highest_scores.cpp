// The pairs whose bounds reach a floor are scored. If enough of those scores reach it too, no other pair can
// beat them; otherwise the floor is lowered. Every guess at a floor changes only the speed.
#include "fusion/highest_scores.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/scan_kernels.hpp"

namespace matchbench {

void HighestScores::find(const Tile& tile, const Take& take) {
  // A pair scored by itself costs as much as four in a block.
  if (source_->screens(sign_) && wanted_ < tile.columns / 4) return find_by_bounds(tile, take);
  find_in_block(tile, source_->read(tile, scratch_), take);
}

void HighestScores::find(std::span<const double> scores, const Take& take) {
  if (scores.empty()) return take(0, {});
  find_in_block({0, 1, 0, static_cast<std::uint32_t>(scores.size())}, {.wide = scores.data()}, take);
}

void HighestScores::find_in_block(const Tile& tile, const Block& block, const Take& take) {
  for (std::size_t row = 0; row < tile.rows; ++row) {
    const auto own = similarities(block, row, tile.columns);
    const auto chosen = positions(own, floor_of_highest(own, depth_));
    scores_.resize(chosen.size());
    std::ranges::transform(chosen, scores_.begin(), [&](std::uint32_t at) { return block.at(row, at); });
    keep(scores_, -HUGE_VAL);
    take(row, highest_kept());
  }
}

void HighestScores::find_by_bounds(const Tile& tile, const Take& take) {
  make_shortlists(tile);
  score_chosen(tile);
  std::size_t unsettled = 0;
  for (std::uint32_t row = 0; row < tile.rows; ++row) {
    Shortlist& list = shortlists_[row];
    const bool settled = keep(list.scores, list.chosen_floor);
    unsettled += settled ? 0 : 1;
    if (!settled && !settles(tile.row + row, list.columns, list.floor)) {
      list.columns.resize(tile.columns);
      std::iota(list.columns.begin(), list.columns.end(), tile.column);
      settles(tile.row + row, list.columns, -HUGE_VALF);
    }
    take(row, highest_kept());
  }
  const std::size_t step = wanted_ / (2 * unsettled > tile.rows ? 8 : 64) + 1;
  wanted_ = 64 * unsettled > tile.rows ? wanted_ + step : std::max(wanted_ - step, depth_);
}

void HighestScores::make_shortlists(const Tile& tile) {
  // So many bounds of each row stay in the cache.
  const std::uint32_t width = std::min(960U, tile.columns);
  // The first strip sets each floor, three standard deviations lower than it suggests.
  const double expected = static_cast<double>(wanted_) * width / tile.columns;
  const auto in_first = static_cast<std::size_t>(expected + 3 * std::sqrt(expected) + 4);
  shortlists_.resize(tile.rows);
  for (std::uint32_t column = 0; column < tile.columns; column += width) {
    const Tile strip{tile.row, tile.rows, tile.column + column, std::min(width, tile.columns - column)};
    const Block bounds = source_->read_bounds(strip, sign_, scratch_);
    for (std::uint32_t row = 0; row < tile.rows; ++row) {
      Shortlist& list = shortlists_[row];
      const auto own = similarities(bounds, row, strip.columns);
      if (column == 0) list.floor = floor_of_highest(own, in_first);
      const auto chosen = positions(own, list.floor);
      const std::size_t before = column == 0 ? 0 : list.bounds.size();
      list.bounds.resize(before + chosen.size());
      list.columns.resize(before + chosen.size());
      for (std::size_t k = 0; k < chosen.size(); ++k) {
        list.bounds[before + k] = own[chosen[k]];
        list.columns[before + k] = strip.column + chosen[k];
      }
    }
  }
}

void HighestScores::score_chosen(const Tile& tile) {
  std::size_t total = 0;
  for (Shortlist& list : shortlists_) {
    list.chosen_floor = std::max(list.floor, floor_of_highest(list.bounds, wanted_));
    const auto chosen = positions(list.bounds, list.chosen_floor);
    list.chosen.resize(chosen.size() + 1);
    *std::ranges::transform(chosen, list.chosen.begin(), [&](std::uint32_t at) {
       return list.columns[at];
     }).out = UINT32_MAX;
    list.scores.clear();
    total += chosen.size();
  }
  cells_.resize(total);
  // In strips whose references stay in the cache from one row to the next.
  constexpr std::uint32_t strip = 512;
  std::vector<std::size_t> counts(tile.rows);
  for (std::uint32_t end = tile.column; end < tile.column + tile.columns;) {
    end += strip;
    Cell* cell = cells_.data();
    for (std::uint32_t row = 0; row < tile.rows; ++row) {
      const Cell* first = cell;
      for (const std::uint32_t* column = &shortlists_[row].chosen[shortlists_[row].scores.size()];
           *column < end; ++column)
        *cell++ = {tile.row + row, *column};
      counts[row] = cell - first;
    }
    scores_.resize(cell - cells_.data());
    source_->pick({cells_.data(), cell}, scores_);
    const double* next = scores_.data();
    for (std::uint32_t row = 0; row < tile.rows; next += counts[row++]) {
      Buffer<double>& own = shortlists_[row].scores;
      own.resize(own.size() + counts[row]);
      std::copy_n(next, counts[row], std::span(own).last(counts[row]).begin());
    }
  }
}

bool HighestScores::settles(std::uint32_t row, std::span<const std::uint32_t> columns, float floor) {
  cells_.clear();
  for (const std::uint32_t column : columns) cells_.push_back({row, column});
  scores_.resize(cells_.size());
  source_->pick(cells_, scores_);
  return keep(scores_, floor);
}

std::span<const float> HighestScores::similarities(const Block& block, std::size_t row, std::size_t columns) {
  if (block.narrow != nullptr && sign_ > 0) return {block.narrow + row * block.stride, columns};
  narrow_.resize(columns);
  if (block.wide != nullptr) {
    convert_scores(block.wide + row * block.stride, columns, sign_, narrow_.data());
  } else {
    convert_scores(block.narrow + row * block.stride, columns, sign_, narrow_.data());
  }
  return narrow_;
}

std::span<const std::uint32_t> HighestScores::positions(std::span<const float> similarities, float floor) {
  positions_.resize(similarities.size() + selection_slack);
  return {positions_.data(), select_above_floors({similarities.data(), similarities.size()},
                                                 {.floors = {floor}}, {}, positions_.data())};
}

bool HighestScores::keep(std::span<const double> scores, double floor) {
  kept_.resize(scores.size());
  std::size_t count = 0;
  for (const double score : scores) {
    const double similarity = sign_ * score;
    kept_[count] = similarity;
    count += similarity >= floor ? 1 : 0;
  }
  kept_.resize(count);
  return count >= depth_ || floor == -HUGE_VAL;
}

std::span<double> HighestScores::highest_kept() {
  if (kept_.size() <= depth_) return kept_;
  // Only the lowest few need be sorted to know where to cut.
  narrow_.resize(kept_.size());
  convert_scores(kept_.data(), kept_.size(), -1, narrow_.data());
  const std::size_t surplus = kept_.size() - depth_;
  scores_.clear();
  for (const std::uint32_t at : positions(narrow_, floor_of_highest(narrow_, surplus)))
    scores_.push_back(kept_[at]);
  std::ranges::nth_element(scores_, scores_.begin() + static_cast<std::ptrdiff_t>(surplus - 1));
  const double cut = scores_[surplus - 1];
  auto tied = std::ranges::count(std::span(scores_).first(surplus), cut);
  std::size_t count = 0;
  for (const double similarity : kept_) {
    if (similarity == cut && tied-- > 0) continue;
    kept_[count] = similarity;
    count += similarity >= cut ? 1 : 0;
  }
  return std::span(kept_).first(count);
}

}  // namespace matchbench
