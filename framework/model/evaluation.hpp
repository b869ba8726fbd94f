// What counting leaves for comparisons and sampling designs to read.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <variant>
#include <vector>

#include "base/results/results.hpp"
#include "matchbench/abi.h"
#include "protocol/score_source.hpp"
#include "stats/inference/error_spread.hpp"
#include "stats/inference/intervals.hpp"

namespace matchbench {

/// System, cohort, metric and output, as in metrics.csv.
using FigureKey = std::tuple<std::string, std::string, std::string, std::string>;

/// So few that no gap in FMR can show, and that replicates see little of how a threshold varies.
inline constexpr double handful_of_errors = 10;

/// A threshold that was set for an FMR, and what it was set on.
struct TargetFmr {
  double fmr;
  double strictest;  ///< The similarity up to which the true threshold may lie.
  double false_matches, subject_pairs, subjects;
};

struct Figure {
  Estimate estimate;
  /// Each replicate's value less `estimate.value`, NaN where undefined; empty without an interval.
  /// All figures share the replicates' weights, so sums and differences of these are paired.
  std::vector<float> deviations;
  std::uint64_t trials = 0;    ///< Of a proportion: the pairs or searches counted.
  std::uint64_t subjects = 0;  ///< In the cohort; pairs if there are no ids; raters if fewer.
  /// On a sparse list, the same with pairs of subjects drawn in place of subjects; see `resampled_variance`.
  std::vector<float> pair_deviations;
  /// What the interval was made from. For an FMR, the variance is at least that with the threshold held
  /// still.
  Uncertainty uncertainty;
  /// Of an error rate or its complement at one threshold, unless several raters gave it.
  std::variant<std::monostate, FalseMatchSpread, MissSpread> spread;
  /// There are no subject ids, nor the user's word that no person repeats: nothing can be concluded.
  bool people_unknown = false;
  std::optional<TargetFmr> target;  ///< Of a rate of mated pairs at such a threshold.
};

inline void add_note(Estimate& estimate, const std::string& note) {
  if (!note.empty()) estimate.note += (estimate.note.empty() ? "" : "; ") + note;
}

struct ProbeSearch {
  std::uint32_t probe;
  mb_search search;
};

/// One system's evaluated pairs. Scores here are similarities: distances are negated, and NaN failed.
struct SystemOutcome {
  std::shared_ptr<const Pairs> pairs;
  std::shared_ptr<const ScoreSource> source;  ///< In the system's own units.
  double sign = 1;                            ///< Similarity = sign x score.
  std::vector<ScoredCell> mated;              ///< All of them, most alike first, failures last.
  std::vector<ScoredCell> tail;               ///< Every non-mated pair above `tail_floor`, likewise.
  double tail_floor = undefined;              ///< NaN if `tail` holds them all.
  std::vector<ProbeSearch> searches;          ///< If a metric reads them.
};

struct Evaluation {
  std::map<std::string, SystemOutcome> systems;  ///< Without those that could not start.
  std::map<FigureKey, Figure> figures;
};

}  // namespace matchbench
