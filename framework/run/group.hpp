// Systems that are counted together because they share their pairs.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "protocol/cohorts.hpp"
#include "protocol/tiles.hpp"
#include "run/machine.hpp"
#include "run/metric.hpp"
#include "run/study.hpp"

namespace matchbench {

struct Group {
  std::shared_ptr<const Cohorts> cohorts;
  std::vector<const System*> systems;

  Tiling tiling(const Machine& machine) const;
};

/// A study's groups and metrics. It refers to the study's systems.
struct Agenda {
  std::vector<Group> groups;
  std::deque<Metric> metrics;
};

/// Refuses pairs that the cohorts or the metrics cannot be worked out from.
Agenda make_agenda(const Experiment& experiment, const Study& study, Registry& registry,
                   const Machine& machine, Results& results);

}  // namespace matchbench
