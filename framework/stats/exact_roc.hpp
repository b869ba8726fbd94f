// One system's exact errors in one cohort.
#pragma once

#include <optional>
#include <vector>

#include "stats/kept_pairs.hpp"
#include "stats/roc.hpp"
#include "stats/window_pairs.hpp"

namespace matchbench {

/// What a pass over the non-mated scores must look at.
struct Recount {
  Buffer<ScoreKey> edges;
  std::vector<Window> windows;
  std::vector<std::uint64_t> ranks;  ///< Of the scores that the windows are to find, from 0 at the top.

  bool empty() const { return edges.empty() && windows.empty(); }
  /// Also counts at the edges of `other`, and at the ends of its windows.
  void count_at(const Recount& other);
};

/// The non-mated scores above a key, and those with its ties.
struct ScoreMark {
  ScoreKey key;
  std::uint64_t above, through;
};

/// Appends the falling marks for rising `edges`, from their slots and the scores above all of those.
void add_marks(std::span<const ScoreKey> edges, std::span<const std::uint64_t> slots, std::uint64_t above,
               Buffer<ScoreMark>& marks);

/// It knows all mated scores, the non-mated tail, and non-mated counts at the edges counted so far. A
/// question that these do not settle gets a placeholder and asks for a recount: count again, `learn`, and
/// ask again until no recount is asked for. One thread at a time.
class ExactRoc {
 public:
  /// `mated`, which is borrowed, and `subsamples` are sorted. A window holds at most about `window_limit`
  /// scores.
  ExactRoc(std::span<const KeyedPair> mated, std::vector<Subsample> subsamples, std::uint64_t non_mated,
           std::uint64_t failed, double sign, std::uint64_t window_limit);

  void learn(Buffer<ScoreMark> marks);
  /// The keys inside `window` whose marks settle the threshold at `rank`. `inside` holds all the non-mated
  /// pairs in it, falling, and the counts at its ends are known.
  std::vector<ScoreKey> keys_near(std::uint64_t rank, Window window, std::span<const KeyedPair> inside) const;
  Recount take_recount() { return std::exchange(recount_, {}); }

  std::span<const KeyedPair> mated() const { return mated_; }
  std::span<const Subsample> subsamples() const { return subsamples_; }
  /// The non-mated scores at `key` or above, if that is known.
  std::optional<std::uint64_t> known_false_matches(ScoreKey key) const;
  /// The most lenient threshold whose false matches are known, and are at most `allowed`.
  ScoreKey known_threshold(std::uint64_t allowed) const;

  double sign() const { return sign_; }
  mb_roc totals() const { return totals_; }
  ScoreKey lowest_accepted(std::uint64_t allowed);
  mb_errors errors(ScoreKey lowest);
  std::span<const mb_step> steps();

 private:
  struct Ranked {
    ScoreKey key;
    std::uint64_t above;
  };

  std::optional<Ranked> ranked(std::uint64_t rank);
  void recount_rank(std::uint64_t rank, const ScoreMark& upper, const ScoreMark& lower);
  std::uint64_t false_matches(ScoreKey lowest);

  std::span<const KeyedPair> mated_;
  std::vector<Subsample> subsamples_;
  mb_roc totals_{};
  double sign_;
  std::uint64_t window_limit_;
  Buffer<ScoreMark> marks_;  ///< Falling, from just above the tail's floor down to the failures.
  Buffer<mb_step> steps_;
  Recount recount_;
};

/// Calls `visit(pairs, thinning)` on the part of each subsample that no denser subsample covers, most alike
/// first.
template <class Visit>
void for_each_stretch(std::span<const Subsample> subsamples, const Visit& visit) {
  ScoreKey covered = above_all - 1;
  for (const auto& subsample : subsamples) {
    visit(std::span(subsample.pairs).subspan(count_from(subsample.pairs, covered + 1)), subsample.thinning);
    covered = std::min(covered, subsample.floor);
  }
}

}  // namespace matchbench
