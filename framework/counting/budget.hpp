// Fitting the counting into `--memory`.
#pragma once

#include <vector>

#include "counting/needs.hpp"

namespace matchbench {

/// Systems of one group that are counted in one pass.
struct Batch {
  const Group* group;
  std::vector<const System*> systems;
};

struct Budget {
  std::vector<Batch> batches;
  std::uint64_t bytes = 0;  ///< The estimated peak, beyond mapped input and matchers' own memory.
};

/// Refuses, with the figure needed, a budget in which some system cannot be counted even alone.
Budget plan_budget(const Schedule& schedule, const IntervalSpec& intervals, const Machine& machine);

}  // namespace matchbench
