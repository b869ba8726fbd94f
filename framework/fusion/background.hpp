// What a rule such as S-norm keeps of each sample's scores against the background samples.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "host/plugins.hpp"
#include "protocol/condition.hpp"
#include "protocol/score_source.hpp"

namespace matchbench {

/// Scores of one system that include those against the background samples.
struct BackgroundScores {
  std::shared_ptr<const Pairs> pairs;
  std::shared_ptr<const ScoreSource> source;
  /// It is a grid of every sample that is evaluated, as a probe, against the background alone.
  bool made_for_it = false;
};

/// [side][number][sample]; side 0 is the probes.
using Summaries = std::array<std::vector<std::vector<double>>, 2>;

/// Such a grid for a matcher to score: the rows of `table` that `pairs` uses, against those that meet
/// `background`.
std::shared_ptr<const Pairs> pairs_against_background(const Samples& table, const Pairs& pairs,
                                                      const Condition& background);

/// `rule`'s summary of each sample of `pairs`, a few rows of scores at a time. It is NaN for a sample that
/// has no background scores. Similarity = `sign` x score.
Summaries summarize_background(const Instance& rule, const BackgroundScores& scores, double sign,
                               const Condition& background, const Pairs& pairs);

}  // namespace matchbench
