// What is scored before the pass over the non-mated pairs: every mated pair, and a sample of the rest.
#pragma once

#include <optional>
#include <vector>

#include "model/study.hpp"
#include "protocol/cohorts.hpp"
#include "stats/slot_counter.hpp"

namespace matchbench {

/// The AUC among comparisons that did not fail.
struct RoughAuc {
  double value;
  double error;  ///< Its standard error at chance.

  /// Whether it is so low that the scores must run the other way.
  bool is_reversed() const { return value < 0.25 || value + 2 * error < 0.45; }
};

struct KnownScores {
  /// `sampled` are non-mated cells, spread evenly.
  KnownScores(const Cohorts& cohorts, const System& system, std::span<const Cell> sampled);

  std::vector<Buffer<KeyedPair>> mated;    ///< By cohort, most alike first.
  std::vector<ScoreKey> non_mated_sample;  ///< Likewise, without failures.
  std::optional<RoughAuc> auc;             ///< Unless a class has no scores.

  Bulk bulk() const;
  /// Scores spread over both distributions, at which curves are drawn.
  std::vector<ScoreKey> curve_thresholds() const;
};

/// The pairs at `cells`, most alike first.
Buffer<KeyedPair> sorted_pairs(const System& system, std::span<const Cell> cells);

std::vector<Cell> non_mated_sample_cells(const Cohorts& cohorts);

}  // namespace matchbench
