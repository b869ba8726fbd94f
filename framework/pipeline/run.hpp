// Running an experiment.
#pragma once

#include <string>

#include "base/machine.hpp"
#include "base/results/results.hpp"
#include "experiment/experiment.hpp"

namespace matchbench {

/// Runs all of it, merging the work of shards if the cache holds any.
Results run_experiment(const Experiment& experiment, Registry& registry, const Machine& machine);

/// Does the share of the work that `machine.shard` names, and leaves it in the cache. Returns false if a
/// matcher could not start or gave up.
bool run_shard(const Experiment& experiment, Registry& registry, const Machine& machine);

/// Checks everything and describes the work, without doing it.
std::string plan_experiment(const Experiment& experiment, Registry& registry, const Machine& machine);

}  // namespace matchbench
