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

Edges::Edges(std::vector<ScoreKey> keys, std::span<const Window> windows, Bulk bulk, std::uint64_t pairs)
    : keys_(std::move(keys)) {
  for (const auto& window : windows) keys_.insert(keys_.end(), {window.low, window.high});
  if (keys_.empty()) return;
  if (!std::ranges::is_sorted(keys_, std::greater())) sort_falling(keys_);
  keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
  std::ranges::reverse(keys_);

  collected_.resize(keys_.size() + 1);
  for (const auto& window : windows) {
    const auto after = [&](ScoreKey key) { return std::ranges::upper_bound(keys_, key) - keys_.begin(); };
    std::fill(collected_.begin() + after(window.low), collected_.begin() + after(window.high), 1);
  }

  binning_ = binning_for(keys_, bulk, pairs);
  first_.resize(static_cast<std::size_t>(binning_.last) + 2);
  for (const ScoreKey key : keys_) ++first_[bin(key) + 1];
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
}

void SlotCounts::merge(const SlotCounts& other) {
  slots.resize(std::max(slots.size(), other.slots.size()));
  std::transform(other.slots.begin(), other.slots.end(), slots.begin(), slots.begin(), std::plus());
  collected.insert(collected.end(), other.collected.begin(), other.collected.end());
}

SlotCounter::SlotCounter(const Edges& edges)
    : edges_(&edges),
      floor_(static_cast<float>(nearest_score(edges.keys_.front()))),
      bins_(edges.first_.size() - 1) {
  counts_.slots.resize(2 * edges.keys_.size() + 1);
  for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
    const std::uint32_t edge = edges.first_[bin];
    if (edge != edges.first_[bin + 1] || edges.collected_[edge] != 0) bins_[bin] = busy_bit;
  }
}

std::size_t SlotCounter::bin_run(const ScoreRun& run, std::uint32_t* work) {
  if (binned_ + run.count >= busy_bit) empty_bins();
  const std::size_t count = select_binned(run, floor_, edges_->binning_, work);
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
  return busy;
}

void SlotCounter::empty_bins() {
  for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
    if (bins_[bin] < busy_bit) counts_.slots[2 * std::size_t{edges_->first_[bin]}] += bins_[bin];
    bins_[bin] &= busy_bit;
  }
  binned_ = 0;
}

SlotCounts SlotCounter::finish() {
  empty_bins();
  return std::move(counts_);
}

}  // namespace matchbench
