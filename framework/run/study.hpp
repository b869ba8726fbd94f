// An experiment's systems, loaded and ready to be counted.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/results.hpp"
#include "protocol/score_source.hpp"

namespace matchbench {

struct System {
  std::string name;
  std::shared_ptr<const Pairs> pairs;
  std::shared_ptr<const ScoreSource> source;
  double sign = 1;                        ///< Similarity = sign x score.
  bool direction_stated = false;          ///< If not, an AUC far below one half stops the run.
  double decision_threshold = undefined;  ///< Its own, as for ratings.
  double held_out = 0;                    ///< The share of subjects it learned from and is not evaluated on.
  bool cached = false;                    ///< Whether its scores come from a matcher's cached tiles.
};

struct Study {
  std::shared_ptr<const Samples> samples;  ///< The experiment's sample table, or null.
  std::vector<System> systems;             ///< Those that started, with fusions fitted.
};

}  // namespace matchbench
