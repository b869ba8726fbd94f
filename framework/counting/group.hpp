// Systems that are counted together because they share their pairs.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "base/machine.hpp"
#include "model/metric.hpp"
#include "model/study.hpp"
#include "protocol/cohorts.hpp"
#include "protocol/tiles.hpp"

namespace matchbench {

struct Group {
  std::shared_ptr<const Cohorts> cohorts;
  std::vector<const System*> systems;

  Tiling tiling(const Machine& machine) const;
};

/// The places of `systems`, in sets whose members read some source in common, as a fusion and its inputs do.
/// A pass takes one set at a time, so that its tallies stay in the cache.
std::vector<std::vector<std::size_t>> sharing_sets(std::span<const System* const> systems);

/// A study's groups and metrics. It refers to the study's systems.
struct Schedule {
  std::vector<Group> groups;
  std::deque<Metric> metrics;
};

}  // namespace matchbench
