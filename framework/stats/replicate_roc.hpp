// The ROC of a bootstrap replicate: the mated pairs and the kept non-mated pairs, reweighted.
#pragma once

#include <array>
#include <functional>
#include <utility>
#include <vector>

#include "stats/bootstrap.hpp"
#include "stats/exact_roc.hpp"

namespace matchbench {

/// The units whose weights multiply to a pair's. Those not needed are `fixed_unit`.
using UnitsOf = std::function<std::array<std::uint32_t, 3>(Cell cell, bool mated)>;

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

    void append(std::span<const KeyedPair> pairs, std::uint64_t thinning, const UnitsOf& units_of,
                bool mated);
    void cut(std::vector<std::uint32_t> ends);
    std::uint32_t count_from(ScoreKey key) const;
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

  /// A weight of kept pairs as the same share of the total, so that the whole curve ends at an FMR of 1.
  std::uint64_t in_proportion(std::uint64_t kept) const;
  std::uint64_t weight(const PairUnits& units, std::uint32_t pair) const;
  ScoreKey search_threshold(std::uint64_t allowed);
  /// Of the pairs at `key` or above.
  std::uint64_t weight_from(const Weighed& side, ScoreKey key) const;

  const ReplicateLayout* layout_ = nullptr;
  const UnitWeights* weights_ = nullptr;
  Weighed mated_, non_mated_;
  WeightSums all_non_mated_{};
  std::size_t lane_ = 0;
  double per_kept_ =
      0;  ///< The pairs that each kept one stands for in this lane, or 0 to leave them as they are.
  /// By lane, the first thresholds found: every cohort that shares one asks for it again.
  std::array<std::vector<std::pair<std::uint64_t, ScoreKey>>, block_replicates> thresholds_;
  mb_roc totals_{};
  std::vector<mb_step> steps_;
  bool read_past_tail_ = false;
};

}  // namespace matchbench
