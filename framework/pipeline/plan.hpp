// Checking an experiment without scoring or counting anything.
#pragma once

#include "counting/budget.hpp"
#include "pipeline/assembly.hpp"

namespace matchbench {

/// Making one throws for every mistake that can show so early.
struct DryRun {
  DryRun(const Experiment& experiment, Registry& registry, const Machine& machine, Assembly& assembly,
         Results& results);

  Study study;
  Schedule schedule;
  Budget budget;
};

}  // namespace matchbench
