#include "stats/slot_counter.hpp"

#include <cfloat>
#include <functional>
#include <numeric>

namespace matchbench {
namespace {

constexpr std::uint32_t busy_bit = 1U << 31U;

/// Enough bins to leave most of them free of edges, but not so many that they outnumber the scores.
Binning binning_for(std::span<const ScoreKey> keys, Bulk bulk, std::uint64_t pairs) {
  const auto as_float = [](double score) {
    return static_cast<float>(std::clamp<double>(score, -FLT_MAX, FLT_MAX));
  };
  const float low = as_float(std::max(bulk.low, nearest_score(keys.front())));
  const float high = as_float(std::min(bulk.high, nearest_score(keys.back())));
  const auto inside =
      std::ranges::upper_bound(keys, key_of(high)) - std::ranges::lower_bound(keys, key_of(low));
  const double wanted = std::max(4096.0, 4.0 * static_cast<double>(inside));
  const double bins = std::floor(std::clamp(std::min(wanted, static_cast<double>(pairs) / 16), 4.0, 65536.0));
  // The highest edge gets a bin below the last, which then holds no edge and takes the scores above.
  const double width = high > low ? double{high} - low : std::max(std::abs(low), 1.0F);
  const double scale = std::clamp<double>((bins - 3) / width, FLT_MIN, FLT_MAX);
  return {low, static_cast<float>(scale), static_cast<float>(bins - 1)};
}

}  // namespace

Edges::Edges(std::vector<ScoreKey> keys, std::span<const Window> windows, Bulk bulk, std::uint64_t pairs) {
  for (const auto& window : windows) keys.insert(keys.end(), {window.low, window.high});
  if (keys.empty()) return;
  if (!std::ranges::is_sorted(keys, std::greater())) sort_falling(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  std::ranges::reverse(keys);

  Table table{.binning = binning_for(keys, bulk, pairs)};
  for (const auto& window : windows) {
    const auto after = [&](ScoreKey key) { return std::ranges::upper_bound(keys, key) - keys.begin(); };
    table.collected.resize(keys.size() + 1);
    std::fill(table.collected.begin() + after(window.low), table.collected.begin() + after(window.high), 1);
  }
  table.first.resize(static_cast<std::size_t>(table.binning.last) + 2);
  table.rounded.reserve(keys.size() + edge_padding + 1);
  for (const ScoreKey key : keys) {
    const float rounded = table.rounded.emplace_back(static_cast<float>(nearest_score(key)));
    table.all_floats = table.all_floats && key_of(rounded) == key;
    ++table.first[bin_of(rounded, table.binning) + 1];
  }
  table.rounded.resize(keys.size() + edge_padding + 1, std::numeric_limits<float>::quiet_NaN());
  std::partial_sum(table.first.begin(), table.first.end(), table.first.begin());
  table.keys = std::move(keys);
  table_ = std::make_shared<const Table>(std::move(table));
}

void SlotCounts::merge(const SlotCounts& other) {
  slots.resize(std::max(slots.size(), other.slots.size()));
  std::transform(other.slots.begin(), other.slots.end(), slots.begin(), slots.begin(), std::plus());
  collected.insert(collected.end(), other.collected.begin(), other.collected.end());
}

SlotCounter::SlotCounter(const Edges& edges) : edges_(edges.table_), bins_(edges_->first.size() - 1) {
  counts_.slots.resize(2 * edges_->keys.size() + 1);
  for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
    const std::uint32_t edge = edges_->first[bin];
    if (edge != edges_->first[bin + 1] || edges_->collects(edge)) bins_[bin] = busy_bit;
  }
}

std::size_t SlotCounter::count_rounded(const ScoreRun& run, std::uint32_t* work) {
  std::size_t count = select_binned(run, edges_->rounded.front(), edges_->binning, work);
  if (!edges_->collected.empty()) return fill_bins(work, count);
  // Where most bins prove busy, as for a weak matcher or whole-number scores, they save nothing.
  if (binned_ < longest_run || 2 * busy_ < binned_) count = fill_bins(work, count);
  const RoundedEdges edges{edges_->rounded.data(), edges_->first.data(), edges_->all_floats && !run.rounded};
  return place_binned(run.scores, work, count, edges, counts_.slots.data());
}

std::size_t SlotCounter::fill_bins(std::uint32_t* work, std::size_t count) {
  if (binned_ + count >= busy_bit) empty_bins();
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
    if (bins_[bin] < busy_bit) counts_.slots[2 * std::size_t{edges_->first[bin]}] += bins_[bin];
    bins_[bin] &= busy_bit;
  }
  binned_ = busy_ = 0;
}

SlotCounts SlotCounter::finish() {
  empty_bins();
  return std::move(counts_);
}

}  // namespace matchbench
