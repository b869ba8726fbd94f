#include "stats/slot_counter.hpp"

#include <array>
#include <cfloat>
#include <functional>
#include <numeric>
#include <utility>

namespace matchbench {
namespace {

float as_float(double score) { return static_cast<float>(std::clamp<double>(score, -FLT_MAX, FLT_MAX)); }

}  // namespace

Edges::Bins::Bins(std::span<const float> edges, float low, float high, double count) {
  // The highest edge gets a bin below the last, which then holds no edge and takes the scores above.
  const double width = high > low ? double{high} - low : std::max(std::abs(low), 1.0F);
  const double scale = std::clamp<double>((count - 3) / width, FLT_MIN, FLT_MAX);
  binning = {low, static_cast<float>(scale), static_cast<float>(count - 1)};
  first.assign(static_cast<std::size_t>(count) + 1, 0);
  for (const float edge : edges) ++first[binning.bin(edge) + 1];
  std::partial_sum(first.begin(), first.end(), first.begin());
}

Edges::Edges(Buffer<ScoreKey> keys, Bulk bulk, std::uint64_t pairs) {
  constexpr double most_looked_up = 1U << 17U;
  constexpr double most_fine_bins = 1U << 22U;
  if (keys.empty()) return;
  if (!std::ranges::is_sorted(keys, std::greater())) sort_falling(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  std::ranges::reverse(keys);

  Table table;
  table.rounded.resize(keys.size() + edge_padding + 1);
  const auto rounded = std::span(table.rounded).first(keys.size());
  std::ranges::transform(keys, rounded.begin(),
                         [](ScoreKey key) { return static_cast<float>(nearest_score(key)); });
  std::ranges::fill(std::span(table.rounded).last(edge_padding + 1), std::numeric_limits<float>::quiet_NaN());
  table.all_floats = std::ranges::equal(keys, rounded, {}, {}, [](float edge) { return key_of(edge); });

  const float low = as_float(std::max(bulk.low, nearest_score(keys.front())));
  const float high = as_float(std::min(bulk.high, nearest_score(keys.back())));
  const auto inside = static_cast<double>(std::ranges::upper_bound(keys, key_of(high)) -
                                          std::ranges::lower_bound(keys, key_of(low)));
  // Enough bins to leave most of them free of edges, but not so many that they outnumber the scores.
  const double bins = std::min(std::max(4096.0, 4 * inside), static_cast<double>(pairs) / 16);
  table.bins = {rounded, low, high, std::floor(std::clamp(bins, 4.0, 65536.0))};
  if (inside > most_looked_up) table.fine.emplace(rounded, low, high, std::min(inside, most_fine_bins));
  table.keys = std::move(keys);
  table.keys.insert(table.keys.end(), edge_padding, above_all);
  table_ = std::make_shared<const Table>(std::move(table));
}

std::vector<std::uint32_t> Edges::slots_of_bins() const {
  const auto& first = table_->bins.first;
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
    : edges_(std::move(edges)), bins_(edges_.slots_of_bins()), placed_(edges_.slot_count(), 0) {
  for (auto& bin : bins_) bin &= Edges::busy;
  if (const auto& fine = edges_.table_->fine)
    waiting_counts_.resize((fine->first.size() - 1) / bins_a_bucket + 1);
  waiting_.resize(waiting_counts_.size() * bucket_room);
}

std::size_t SlotCounter::add(const ScoreRun& run, std::uint32_t* work) {
  const Edges::Table& table = *edges_.table_;
  unspilled_ += run.count;
  if (unspilled_ >= Edges::busy) spill();
  std::size_t count = edges_.bin(run, work);
  // Where most bins prove busy, as for a weak matcher or whole-number scores, they save nothing.
  if (binned_ < longest_run || 2 * busy_ < binned_) count = fill_bins(work, count);
  if (table.fine) return count;
  return place_binned(run, work, count, {table.rounded.data(), table.bins.first.data(), table.all_floats},
                      placed_.data());
}

void SlotCounter::add(std::span<const ScoreKey> keys) {
  const auto& fine = edges_.table_->fine;
  unspilled_ += keys.size();
  if (unspilled_ >= Edges::busy) spill();
  if (!fine) return place(keys);
  std::array<std::uint32_t, 256> bins;  // NOLINT(*-member-init): written before it is read
  for (std::size_t first = 0; first < keys.size(); first += bins.size()) {
    const auto some = keys.subspan(first, std::min(bins.size(), keys.size() - first));
    bin_keys(some, fine->binning, bins.data());
    for (std::size_t i = 0; i < some.size(); ++i) {
      const std::size_t bucket = bins[i] / bins_a_bucket;
      ScoreKey* place = &waiting_[bucket * bucket_room + waiting_counts_[bucket]];
      __builtin_prefetch(place + 16, 1);
      *place = some[i];
      if (++waiting_counts_[bucket] == bucket_room) empty_bucket(bucket);
    }
  }
}

void SlotCounter::place(std::span<const ScoreKey> keys) {
  const Edges::Table& table = *edges_.table_;
  const Edges::Bins& bins = table.fine ? *table.fine : table.bins;
  place_keys(keys, {table.keys.data(), bins.first.data(), bins.binning}, placed_.data());
}

std::size_t SlotCounter::fill_bins(std::uint32_t* work, std::size_t count) {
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

void SlotCounter::spill() {
  add_counts(counts_, SlotCounts(placed_.begin(), placed_.end()));
  std::ranges::fill(placed_, 0);
  for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
    if (bins_[bin] < Edges::busy) counts_[2 * std::size_t{edges_.table_->bins.first[bin]}] += bins_[bin];
    bins_[bin] &= Edges::busy;
  }
  binned_ = busy_ = 0;
  unspilled_ = longest_run;  // For the call that is under way.
}

void SlotCounter::empty_bucket(std::size_t bucket) {
  const Edges::Table& table = *edges_.table_;
  const auto first = std::span(table.fine->first).subspan(bucket * bins_a_bucket);
  const std::size_t bins = std::min(bins_a_bucket, first.size() - 1);
  // Memory is fetched many times faster in order than as the keys ask for it.
  if (waiting_counts_[bucket] > first[bins] - first[0]) {
    for (std::size_t bin = 0; bin < bins; bin += 16) __builtin_prefetch(&first[bin], 0, 2);
    for (std::size_t edge = first[0]; edge < first[bins]; edge += 8) {
      __builtin_prefetch(&table.keys[edge], 0, 2);
      __builtin_prefetch(&placed_[2 * edge], 1, 2);
    }
  }
  place(std::span(waiting_).subspan(bucket * bucket_room, std::exchange(waiting_counts_[bucket], 0)));
}

SlotCounts SlotCounter::finish() {
  for (std::size_t bucket = 0; bucket < waiting_counts_.size(); ++bucket) empty_bucket(bucket);
  waiting_ = Buffer<ScoreKey>();
  spill();
  return std::move(counts_);
}

}  // namespace matchbench
