// Systems that are counted together because they share their pairs.
#pragma once

#include <deque>
#include <memory>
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

/// A study's groups and metrics. It refers to the study's systems.
struct Schedule {
  std::vector<Group> groups;
  std::deque<Metric> metrics;
};

}  // namespace matchbench
