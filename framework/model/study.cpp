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
  const DevelopmentSpec development =
      experiment.development.value_or(DevelopmentSpec{.share = held_out.share});
  Split split{development.where, development.share, held_out.subjects, {}, development.folds};
  for (const SystemSpec& system : experiment.systems) {
    const auto* fusion = std::get_if<FusionSpec>(&system.source);
    if (fusion != nullptr && !fusion->background.empty()) split.background.push_back(fusion->background);
  }
  split.exclude_mated = experiment.pairs.exclude_mated;
  return split;
}

}  // namespace matchbench
