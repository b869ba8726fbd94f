// An experiment's systems, loaded and ready to be counted.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/results/results.hpp"
#include "dataset/assumptions.hpp"
#include "experiment/experiment.hpp"
#include "protocol/roster.hpp"
#include "protocol/score_source.hpp"

namespace matchbench {

/// The subjects that a system learned from, and so is not evaluated on.
struct HeldOut {
  double share = 0;                     ///< Drawn by the seed.
  std::vector<std::uint32_t> subjects;  ///< Those of a reused model, as sorted fingerprints.

  auto operator<=>(const HeldOut&) const = default;
};

struct System {
  std::string name;
  std::shared_ptr<const Pairs> pairs;
  std::shared_ptr<const ScoreSource> source;
  double sign = 1;                        ///< Similarity = sign x score.
  bool direction_stated = false;          ///< If not, an AUC far below one half stops the run.
  double decision_threshold = undefined;  ///< Its own, as for ratings.
  HeldOut held_out;
  bool cached = false;  ///< Whether its scores come from a matcher's cached tiles.
  /// Of a cross-validated fusion: its scores by the fit without each fold and, last, by that on everyone.
  std::vector<std::shared_ptr<const ScoreSource>> fits;
  /// Of recorded scores: all that their file holds, before any pairs were chosen.
  std::shared_ptr<const Pairs> recorded_pairs;
  std::shared_ptr<const ScoreSource> recorded_source;
  Assumptions assumptions;
};

struct Study {
  std::shared_ptr<const Samples> samples;  ///< The experiment's sample table, or null.
  std::vector<System> systems;             ///< Those that started, with fusions fitted.
};

/// The subjects that any of `systems` learned from.
HeldOut held_out_of(std::span<const System> systems);

/// The pairs that the experiment and `held_out` keep out of the evaluation.
Split split_of(const Experiment& experiment, const HeldOut& held_out);

}  // namespace matchbench
