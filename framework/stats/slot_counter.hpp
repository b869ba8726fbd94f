// Exact counts of non-mated scores at and between given edges.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "stats/scan_kernels.hpp"
#include "stats/score_key.hpp"

namespace matchbench {

/// Where most non-mated similarities lie. It affects only speed.
struct Bulk {
  double low = 0, high = 0;
};

/// What is to be counted. Slot 2i holds the scores just below edge i, and slot 2i + 1 its ties. Slot 0,
/// below every edge, is not counted in full.
///
/// Scores are first dropped into fine bins. Most bins lie within one slot; the others are "busy", and
/// have their scores placed one by one.
class Edges {
 public:
  Edges() = default;
  /// `pairs` is how many will be counted.
  Edges(Buffer<ScoreKey> keys, Bulk bulk, std::uint64_t pairs);

  bool empty() const { return !table_; }
  /// Rising.
  std::span<const ScoreKey> keys() const {
    return table_ ? std::span(table_->keys).first(table_->keys.size() - edge_padding)
                  : std::span<const ScoreKey>();
  }
  std::size_t slot_count() const { return 2 * keys().size() + 1; }

  std::size_t slot_of(ScoreKey key) const {
    const std::uint32_t bin = table_->bins.binning.bin(static_cast<float>(nearest_score(key)));
    const ScoreKey* edges = table_->keys.data();
    const ScoreKey* end = edges + table_->bins.first[bin + 1];
    const ScoreKey* found = std::lower_bound(edges + table_->bins.first[bin], end, key);
    return 2 * static_cast<std::size_t>(found - edges) + (found != end && *found == key ? 1 : 0);
  }

  static constexpr std::uint32_t busy = 1U << 31U;
  /// Each bin's slot, or `busy`.
  std::vector<std::uint32_t> slots_of_bins() const;
  /// Writes `bin << 16 | position` for the scores that reach the lowest edge, and returns how many.
  std::size_t bin(const ScoreRun& run, std::uint32_t* out) const {
    return select_binned(run, table_->rounded.front(), table_->bins.binning, out);
  }

 private:
  friend class SlotCounter;

  struct Bins {
    Binning binning;
    Buffer<std::uint32_t> first;  ///< The first edge in each bin or above it, and one entry more.

    Bins() = default;
    Bins(std::span<const float> edges, float low, float high, double count);
  };
  struct Table {
    Buffer<ScoreKey> keys;  ///< These two are padded as the kernels ask.
    Buffer<float> rounded;
    bool all_floats = true;
    Bins bins;
    /// Only if the edges are dense: too many lie among the scores for a look-up to find them in the cache.
    std::optional<Bins> fine;
  };
  std::shared_ptr<const Table> table_;  ///< Copies share it, and so its place in the processor's cache.
};

/// By slot. It is empty until something is counted.
using SlotCounts = Buffer<std::uint64_t>;
void add_counts(SlotCounts& total, SlotCounts more);

/// One thread's counts.
class SlotCounter {
 public:
  explicit SlotCounter(Edges edges);

  /// Counts what the run's floats settle. The other positions are left in the low 16 bits at the front
  /// of `work`, which has room for a selection, and their number is returned: `add` their keys.
  std::size_t add(const ScoreRun& run, std::uint32_t* work);
  void add(std::span<const ScoreKey> keys);

  SlotCounts finish();

 private:
  std::size_t fill_bins(std::uint32_t* work, std::size_t count);
  /// Moves the counts of 32 bits, which take less of the cache, into `counts_`.
  void spill();
  void place(std::span<const ScoreKey> keys);
  void empty_bucket(std::size_t bucket);

  Edges edges_;
  std::vector<std::uint32_t> bins_;  ///< Counts, with the top bit set in a busy bin.
  std::size_t binned_ = 0, busy_ = 0;
  /// With dense edges, keys wait in buckets until there are enough to be worth fetching a bucket's edges.
  static constexpr std::size_t bins_a_bucket = 4096;
  static constexpr std::size_t bucket_room =
      4 * bins_a_bucket - 8;  // Buckets then start in different cache sets.
  Buffer<ScoreKey> waiting_;
  std::vector<std::uint32_t> waiting_counts_;
  Buffer<std::uint32_t> placed_;  ///< By slot.
  std::size_t unspilled_ = 0;
  SlotCounts counts_;
};

}  // namespace matchbench
