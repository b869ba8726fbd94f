// The ROC of a bootstrap replicate: the mated pairs and the kept non-mated pairs, reweighted.
#pragma once

#include <array>
#include <functional>
#include <utility>
#include <vector>

#include "stats/bootstrap.hpp"
#include "stats/exact_roc.hpp"

namespace matchbench {

/// The units whose weights multiply to a pair's: one, two or three of them.
struct UnitsOf {
  /// Writes one unit for each of some pairs.
  using Factor = std::function<void(std::span<const KeyedPair> pairs, std::uint32_t* units)>;
  std::vector<Factor> mated, non_mated;

  template <class UnitOfCell>
  static Factor factor(UnitOfCell unit_of) {
    return [unit_of](std::span<const KeyedPair> pairs, std::uint32_t* units) {
      for (const KeyedPair& pair : pairs) *units++ = unit_of(pair.cell);
    };
  }
};

/// What all replicates of one ROC share.
class ReplicateLayout {
 public:
  ReplicateLayout(const ExactRoc& roc, const UnitsOf& units_of, bool with_steps);

  /// Lets replicates weigh each non-mated pair by one of `dealt`, which its two units pick by a hash.
  void deal_subject_pairs(UnitRange dealt);

 private:
  friend class ReplicateRoc;

  /// Falling keys, cut into segments at whose ends running weights are kept.
  struct List {
    Buffer<ScoreKey> keys;
    std::array<Buffer<std::uint32_t>, 3> units;
    std::vector<Segment> stretches, segments;
    std::vector<ScoreKey> last_keys;  ///< Of the segments.

    void append(std::span<const KeyedPair> pairs, std::uint64_t thinning,
                std::span<const UnitsOf::Factor> factors);
    void cut(std::vector<std::uint32_t> ends);
    /// How many segments lie wholly at `key` or above, and how many pairs.
    std::size_t segments_from(ScoreKey key) const;
    std::uint32_t count_from(ScoreKey key) const;
    std::uint32_t start_of(std::size_t segment) const { return segment == 0 ? 0 : segments[segment - 1].end; }
    std::uint32_t segments_within(std::uint32_t count) const;
    PairUnits pair_units() const;
  };
  /// Positions, and once the lists are cut, numbers of segments.
  struct Step {
    double threshold;
    std::uint32_t mated_through, non_mated_above, non_mated_through;
  };

  void group_steps();

  List mated_, non_mated_;
  Buffer<std::uint32_t> subject_pairs_;  ///< Beside `non_mated_`.
  std::vector<Step> steps_;
  ScoreKey floor_;  ///< Non-mated pairs are represented above it.
  mb_roc exact_;
  double sign_;
};

/// One thread's replicates of one ROC, a block at a time.
class ReplicateRoc {
 public:
  /// `non_mated` is each replicate's weight of all non-mated pairs. It may be left out if the kept pairs
  /// reach the bottom.
  void reweigh(const ReplicateLayout& layout, const UnitWeights* weights, const WeightSums* non_mated,
               Resampled resampled = Resampled::subjects);
  void choose(std::size_t lane);
  /// Whether a question since the last `reweigh` went below the kept pairs, and so got a wrong answer.
  bool read_past_tail() const { return read_past_tail_; }

  double sign() const { return layout_->sign_; }
  const mb_roc& totals() const { return totals_; }
  ScoreKey lowest_accepted(std::uint64_t allowed);
  mb_errors errors(ScoreKey lowest);
  std::span<const mb_step> steps();
  /// The false non-matches at so many false matches, on the straight line that a curve draws across tied
  /// scores.
  double misses_allowing(std::uint64_t allowed);

  /// The mated pairs or the kept non-mated ones, most alike first, with their weight in each replicate.
  struct Kept {
    std::span<const ScoreKey> keys;
    std::span<const Segment> stretches;
    PairUnits units;
    const WeightSums* weight;
  };
  Kept kept(bool mated) const {
    const Weighed& side = mated ? mated_ : non_mated_;
    return {side.list->keys, side.list->stretches, side.units, &side.sums.back()};
  }

 private:
  /// One of the layout's lists under the block's weights.
  struct Weighed {
    const ReplicateLayout::List* list = nullptr;
    PairUnits units;
    Buffer<WeightSums> sums;
  };

  /// As many lanes' sums share a cache line, so their steps are read together.
  static constexpr std::size_t lanes_together = 8;

  /// A weight of kept pairs as the same share of the total, so that the whole curve ends at an FMR of 1.
  std::uint64_t in_proportion(std::uint64_t kept, std::size_t lane) const;
  std::uint64_t weight(const PairUnits& units, std::uint32_t pair) const;
  /// The kept non-mated pairs from the first that must be rejected on.
  std::span<const ScoreKey> rejected(std::uint64_t allowed);
  void read_steps(std::size_t first_lane);
  /// Of the pairs at `key` or above.
  std::uint64_t weight_from(const Weighed& side, ScoreKey key) const;

  const ReplicateLayout* layout_ = nullptr;
  const UnitWeights* weights_ = nullptr;
  Weighed mated_, non_mated_;
  WeightSums all_non_mated_{};
  std::size_t lane_ = 0;
  /// By lane, the pairs that each kept one stands for, or 0 to leave them as they are.
  std::array<double, block_replicates> per_kept_{};
  /// By lane, the first thresholds found: every cohort that shares one asks for it again.
  std::array<std::vector<std::pair<std::uint64_t, ScoreKey>>, block_replicates> thresholds_;
  mb_roc totals_{};
  std::array<Buffer<mb_step>, lanes_together> steps_;
  std::size_t first_stepped_ = block_replicates;  ///< The first of the lanes in `steps_`.
  bool read_past_tail_ = false;
};

}  // namespace matchbench
