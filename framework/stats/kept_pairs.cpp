#include "stats/kept_pairs.hpp"

#include <functional>

namespace matchbench {

std::vector<Band> plan_bands(std::uint64_t pairs, std::uint64_t tail, std::uint64_t sampled) {
  constexpr std::uint64_t step = 4;
  std::vector<Band> bands{{.depth = std::max(tail, sampled)}};
  if (pairs > std::max(tail, step * sampled)) {
    if (sampled == 0) return bands;
    for (std::uint64_t thinning = step; bands.size() < BandFloors::most_bands; thinning *= step) {
      if (thinning * sampled > tail) bands.push_back({.thinning = thinning, .depth = sampled});
      if (thinning * sampled >= pairs) break;
    }
  }
  bands.back().depth = bottomless;
  return bands;
}

KeptPairs::KeptPairs(std::vector<Band> bands) : bands_(std::move(bands)) {
  for (std::size_t i = 0; i < bands_.size(); ++i) {
    guessed_.push_back(bands_[i].floor != below_all);
    floors_[i] = bands_[i].floor;
    bounds_[i] = static_cast<std::uint32_t>(std::uint64_t{0xFFFFFFFFU} / bands_[i].thinning);
  }
}

BandFloors KeptPairs::band_floors() const {
  BandFloors bands{.count = bands_.size(), .bounds = bounds_};
  for (std::size_t i = 0; i < bands_.size(); ++i)
    bands.floors[i] = static_cast<float>(nearest_score(floors_[i].load(std::memory_order_relaxed)));
  return bands;
}

void KeptPairs::add(std::span<const Offer> offers) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < bands_.size(); ++i) {
    Band& band = bands_[i];
    const std::uint32_t bound = bounds_[i];
    std::size_t size = band.pairs.size();
    // A guessed floor says that this many are coming; growing to them would copy under the lock.
    if (size == 0 && guessed_[i]) band.pairs.reserve(2 * band.depth + longest_run);
    band.pairs.resize(size + offers.size());
    for (const auto& offer : offers) {
      band.pairs[size] = offer.pair;
      size += static_cast<std::size_t>(offer.priority <= bound) &
              static_cast<std::size_t>(offer.pair.key > band.floor);
    }
    band.pairs.resize(size);
    if (size / 2 > band.depth) trim(i);
  }
}

std::vector<Band> KeptPairs::share() {
  for (std::size_t i = 0; i < bands_.size(); ++i) trim(i);
  return std::move(bands_);
}

void KeptPairs::merge(std::span<const Band> others) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < bands_.size(); ++i) {
    bands_[i].pairs.insert(bands_[i].pairs.end(), others[i].pairs.begin(), others[i].pairs.end());
    raise_floor(i, std::max(bands_[i].floor, others[i].floor));
    trim(i);
  }
}

void KeptPairs::raise_floor(std::size_t index, ScoreKey floor) {
  if (floor > bands_[index].floor) guessed_[index] = false;
  std::erase_if(bands_[index].pairs, [floor](const KeyedPair& pair) { return pair.key <= floor; });
  bands_[index].floor = floor;
  floors_[index].store(floor, std::memory_order_relaxed);
}

void KeptPairs::trim(std::size_t index) {
  Band& band = bands_[index];
  if (band.pairs.size() <= band.depth) return;
  // A vector sort of the keys alone beats a scalar selection.
  Buffer<ScoreKey> keys(band.pairs.size());
  std::ranges::transform(band.pairs, keys.begin(), &KeyedPair::key);
  sort_falling(keys);
  raise_floor(index, keys[band.depth]);
}

std::vector<Band> KeptPairs::finish() {
  for (std::size_t i = 0; i < bands_.size(); ++i) {
    Band& band = bands_[i];
    if (guessed_[i] && band.pairs.size() <= band.depth) return {};
    sort_falling(band.pairs);
    if (band.pairs.size() <= band.depth) continue;
    band.floor = band.pairs[band.depth].key;
    band.pairs.resize(count_from(band.pairs, band.floor + 1));
  }
  return std::move(bands_);
}

}  // namespace matchbench
