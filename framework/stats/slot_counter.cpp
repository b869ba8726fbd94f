#include "stats/slot_counter.hpp"

#include <cfloat>
#include <functional>
#include <numeric>

namespace matchbench {
namespace {

float as_float(double score) { return static_cast<float>(std::clamp<double>(score, -FLT_MAX, FLT_MAX)); }

/// Enough bins to leave most of them free of edges, but not so many that they outnumber the scores.
Binning binning_for(float low, float high, std::size_t edges, std::uint64_t pairs) {
  const double wanted = std::max(4096.0, 4.0 * static_cast<double>(edges));
  const double bins = std::floor(std::clamp(std::min(wanted, static_cast<double>(pairs) / 16), 4.0, 65536.0));
  // The highest edge gets a bin below the last, which then holds no edge and takes the scores above.
  const double width = high > low ? double{high} - low : std::max(std::abs(low), 1.0F);
  const double scale = std::clamp<double>((bins - 3) / width, FLT_MIN, FLT_MAX);
  return {low, static_cast<float>(scale), static_cast<float>(bins - 1)};
}

}  // namespace

Edges::Edges(std::vector<ScoreKey> keys, Bulk bulk, std::uint64_t pairs) {
  constexpr std::size_t most_looked_up = 1U << 17U;
  if (keys.empty()) return;
  if (!std::ranges::is_sorted(keys, std::greater())) sort_falling(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  std::ranges::reverse(keys);

  const float low = as_float(std::max(bulk.low, nearest_score(keys.front())));
  const float high = as_float(std::min(bulk.high, nearest_score(keys.back())));
  const auto inside = static_cast<std::size_t>(std::max<std::ptrdiff_t>(
      0, std::ranges::upper_bound(keys, key_of(high)) - std::ranges::lower_bound(keys, key_of(low))));
  Table table{.dense = inside > most_looked_up, .binning = binning_for(low, high, inside, pairs)};
  table.first.resize(static_cast<std::size_t>(table.binning.last) + 2);
  table.rounded.reserve(keys.size() + edge_padding + 1);
  for (const ScoreKey key : keys) {
    const float rounded = table.rounded.emplace_back(static_cast<float>(nearest_score(key)));
    table.all_floats = table.all_floats && key_of(rounded) == key;
    ++table.first[table.binning.bin(rounded) + 1];
  }
  table.rounded.resize(keys.size() + edge_padding + 1, std::numeric_limits<float>::quiet_NaN());
  std::partial_sum(table.first.begin(), table.first.end(), table.first.begin());
  table.keys = std::move(keys);
  table_ = std::make_shared<const Table>(std::move(table));
}

std::vector<std::uint32_t> Edges::slots_of_bins() const {
  const auto& first = table_->first;
  std::vector<std::uint32_t> slots(first.size() - 1);
  for (std::size_t bin = 0; bin < slots.size(); ++bin)
    slots[bin] = first[bin] != first[bin + 1] ? busy : 2 * first[bin];
  return slots;
}

void add_counts(SlotCounts& total, SlotCounts more) {
  if (total.size() < more.size()) std::swap(total, more);
  std::transform(more.begin(), more.end(), total.begin(), total.begin(), std::plus());
}

SlotCounter::SlotCounter(Edges edges)
    : edges_(std::move(edges)), bins_(edges_.slots_of_bins()), counts_(edges_.slot_count(), 0) {
  for (auto& bin : bins_) bin &= Edges::busy;
}

std::size_t SlotCounter::add(const ScoreRun& run, std::uint32_t* work) {
  const Edges::Table& table = *edges_.table_;
  std::size_t count = edges_.bin(run, work);
  // Where most bins prove busy, as for a weak matcher or whole-number scores, they save nothing.
  if (binned_ < longest_run || 2 * busy_ < binned_) count = fill_bins(work, count);
  if (table.dense) return count;
  return place_binned(run, work, count, {table.rounded.data(), table.first.data(), table.all_floats},
                      counts_.data());
}

void SlotCounter::add(std::span<const ScoreKey> keys) {
  if (!edges_.table_->dense) {
    for (const ScoreKey key : keys) ++counts_[edges_.slot_of(key)];
    return;
  }
  // Each merge reads all the edges, so it should have more keys than that.
  const std::size_t room = std::max(2 * edges_.keys().size(), keys.size());
  if (waiting_.size() + keys.size() > room) merge_waiting();
  waiting_.reserve(room + edge_padding);
  waiting_.insert(waiting_.end(), keys.begin(), keys.end());
}

std::size_t SlotCounter::fill_bins(std::uint32_t* work, std::size_t count) {
  if (binned_ + count >= Edges::busy) empty_bins();
  binned_ += count;
  std::uint32_t* bins = bins_.data();
  std::size_t busy = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint32_t binned = work[i];
    const std::uint32_t tally = ++bins[binned >> 16U];
    work[busy] = binned;
    busy += tally >> 31U;
  }
  busy_ += busy;
  return busy;
}

void SlotCounter::empty_bins() {
  for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
    if (bins_[bin] < Edges::busy) counts_[2 * std::size_t{edges_.table_->first[bin]}] += bins_[bin];
    bins_[bin] &= Edges::busy;
  }
  binned_ = busy_ = 0;
}

void SlotCounter::merge_waiting() {
  sort_falling(waiting_);
  const std::size_t count = waiting_.size();
  waiting_.insert(waiting_.end(), edge_padding, below_all);
  place_sorted(std::span(waiting_).first(count), edges_.keys(), counts_.data());
  waiting_.clear();
}

SlotCounts SlotCounter::finish() {
  empty_bins();
  if (!waiting_.empty()) merge_waiting();
  return std::move(counts_);
}

}  // namespace matchbench
