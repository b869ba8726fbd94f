#include "model/study.hpp"

#include <algorithm>

namespace matchbench {

HeldOut held_out_of(std::span<const System> systems) {
  HeldOut all;
  for (const auto& system : systems) {
    all.share = std::max(all.share, system.held_out.share);
    std::ranges::copy(system.held_out.subjects, std::back_inserter(all.subjects));
  }
  std::ranges::sort(all.subjects);
  all.subjects.erase(std::unique(all.subjects.begin(), all.subjects.end()), all.subjects.end());
  return all;
}

Split split_of(const Experiment& experiment, const HeldOut& held_out) {
  if (!experiment.development) return {.share = held_out.share, .withheld = held_out.subjects};
  return {experiment.development->where, experiment.development->share, held_out.subjects};
}

}  // namespace matchbench
