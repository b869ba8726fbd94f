// The non-mated pairs that a cohort keeps: its exact tail, and a thinning sample of the rest.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "stats/scan_kernels.hpp"
#include "stats/score_key.hpp"

namespace matchbench {

/// Of the pairs whose priority puts them among one in `thinning`, every one above `floor`.
struct Subsample {
  std::uint64_t thinning = 1;
  std::uint64_t depth = 0;  ///< Once trimmed, `floor` is the key of the pair after this many.
  ScoreKey floor = below_all;
  Buffer<KeyedPair> pairs;
  bool borrowed = false;  ///< Cut out of a wider cohort's subsample, whose floor it has.
};

inline constexpr std::uint64_t bottomless = ~std::uint64_t{0};

/// Empty subsamples for a tail of `tail` out of `pairs`. With `sampled` pairs a subsample, further subsamples
/// go on to the bottom, each four times thinner than the last, so that every FMR is seen with about the same
/// relative precision.
std::vector<Subsample> plan_subsamples(std::uint64_t pairs, std::uint64_t tail, std::uint64_t sampled);

/// Fills subsamples, from many threads at once. The result depends only on the set of pairs offered.
class KeptPairs {
 public:
  /// A subsample that comes with a floor has it as a guess, which saves time if it is low enough.
  explicit KeptPairs(std::vector<Subsample> subsamples);

  SubsampleFloors subsample_floors() const;
  ScoreKey tail_floor() const { return floors_[0].load(std::memory_order_relaxed); }

  /// False only if `add` would drop such a pair.
  bool wants(ScoreKey key, std::uint32_t priority) const {
    for (std::size_t i = 0; i < subsamples_.size() && priority <= bounds_[i]; ++i) {
      if (key > floors_[i].load(std::memory_order_relaxed)) return true;
    }
    return false;
  }

  struct Offer {
    KeyedPair pair;
    std::uint32_t priority;
  };
  void add(std::span<const Offer> offers);
  /// The subsamples of this share of the pairs, for `merge` to take in.
  std::vector<Subsample> share();
  void merge(std::span<const Subsample> others);

  /// The subsamples of all the pairs, trimmed and sorted; none if a guess was too high.
  std::vector<Subsample> finish();

 private:
  void raise_floor(std::size_t index, ScoreKey floor);
  void trim(std::size_t index);

  std::mutex mutex_;
  std::vector<Subsample> subsamples_;
  std::vector<bool> guessed_;
  std::array<std::atomic<ScoreKey>, SubsampleFloors::most_subsamples> floors_{};
  /// The highest priority in each subsample.
  std::array<std::uint32_t, SubsampleFloors::most_subsamples> bounds_{};
};

}  // namespace matchbench
