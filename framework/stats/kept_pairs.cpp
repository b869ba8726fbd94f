#include "stats/kept_pairs.hpp"

#include <functional>

#include "base/parallel.hpp"

namespace matchbench {

std::vector<Subsample> plan_subsamples(std::uint64_t pairs, std::uint64_t tail, std::uint64_t sampled) {
  constexpr std::uint64_t step = 4;
  std::vector<Subsample> subsamples{{.depth = std::max(tail, sampled)}};
  if (pairs > std::max(tail, step * sampled)) {
    if (sampled == 0) return subsamples;
    for (std::uint64_t thinning = step; subsamples.size() < SubsampleFloors::most_subsamples;
         thinning *= step) {
      if (thinning * sampled > tail) subsamples.push_back({.thinning = thinning, .depth = sampled});
      if (thinning * sampled >= pairs) break;
    }
  }
  subsamples.back().depth = bottomless;
  return subsamples;
}

KeptPairs::KeptPairs(std::vector<Subsample> subsamples) : subsamples_(std::move(subsamples)) {
  for (std::size_t i = 0; i < subsamples_.size(); ++i) {
    guessed_.push_back(subsamples_[i].floor != below_all);
    floors_[i] = subsamples_[i].floor;
    bounds_[i] = static_cast<std::uint32_t>(std::uint64_t{0xFFFFFFFFU} / subsamples_[i].thinning);
  }
}

SubsampleFloors KeptPairs::subsample_floors() const {
  SubsampleFloors subsamples{.count = subsamples_.size(), .bounds = bounds_};
  for (std::size_t i = 0; i < subsamples_.size(); ++i)
    subsamples.floors[i] = static_cast<float>(nearest_score(floors_[i].load(std::memory_order_relaxed)));
  return subsamples;
}

void KeptPairs::add(std::span<const Offer> offers) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < subsamples_.size(); ++i) {
    Subsample& subsample = subsamples_[i];
    const std::uint32_t bound = bounds_[i];
    std::size_t size = subsample.pairs.size();
    // A guessed floor says that this many are coming; growing to them would copy under the lock.
    if (size == 0 && guessed_[i]) subsample.pairs.reserve(2 * subsample.depth + longest_run);
    subsample.pairs.resize(size + offers.size());
    for (const auto& offer : offers) {
      subsample.pairs[size] = offer.pair;
      size += static_cast<std::size_t>(offer.priority <= bound) &
              static_cast<std::size_t>(offer.pair.key > subsample.floor);
    }
    subsample.pairs.resize(size);
    if (size / 2 > subsample.depth) trim(i);
  }
}

std::vector<Subsample> KeptPairs::share() {
  for (std::size_t i = 0; i < subsamples_.size(); ++i) trim(i);
  return std::move(subsamples_);
}

void KeptPairs::merge(std::span<const Subsample> others) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < subsamples_.size(); ++i) {
    subsamples_[i].pairs.insert(subsamples_[i].pairs.end(), others[i].pairs.begin(), others[i].pairs.end());
    raise_floor(i, std::max(subsamples_[i].floor, others[i].floor));
    trim(i);
  }
}

void KeptPairs::raise_floor(std::size_t index, ScoreKey floor) {
  if (floor > subsamples_[index].floor) guessed_[index] = false;
  std::erase_if(subsamples_[index].pairs, [floor](const KeyedPair& pair) { return pair.key <= floor; });
  subsamples_[index].floor = floor;
  floors_[index].store(floor, std::memory_order_relaxed);
}

void KeptPairs::trim(std::size_t index) {
  Subsample& subsample = subsamples_[index];
  if (subsample.pairs.size() <= subsample.depth) return;
  // A vector sort of the keys alone beats a scalar selection.
  Buffer<ScoreKey> keys(subsample.pairs.size());
  std::ranges::transform(subsample.pairs, keys.begin(), &KeyedPair::key);
  sort_falling(keys);
  raise_floor(index, keys[subsample.depth]);
}

std::vector<Subsample> KeptPairs::finish() {
  for (std::size_t i = 0; i < subsamples_.size(); ++i) {
    if (guessed_[i] && subsamples_[i].pairs.size() <= subsamples_[i].depth) return {};
  }
  for_each_index(subsamples_.size(), [&](std::size_t i) {
    Subsample& subsample = subsamples_[i];
    sort_falling_in_parallel(subsample.pairs);
    if (subsample.pairs.size() <= subsample.depth) return;
    subsample.floor = subsample.pairs[subsample.depth].key;
    subsample.pairs.resize(count_from(subsample.pairs, subsample.floor + 1));
  });
  return std::move(subsamples_);
}

}  // namespace matchbench
