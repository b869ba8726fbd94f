// The pairs from which a design picks trials, each with the share of the judges that decide it rightly.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "experiment/experiment.hpp"
#include "model/study.hpp"
#include "sampling/population.hpp"

namespace matchbench {

struct TrialStratum {
  std::string cohort;  ///< Such as `race=a&sex=f`.
  bool mated;
  std::uint32_t block;
  double share;
  double size = 0;  ///< All its pairs, of which the frame may hold only some.
};

/// A bounded, seeded sample of each stratum's pairs at each level of difficulty. `cells` are by unit.
struct TrialFrame {
  std::shared_ptr<const Pairs> pairs;
  std::vector<TrialStratum> strata;

  std::vector<Cell> cells;
  sampling::Units units;  ///< As MB_POPULATION_TRIALS has them.
};

TrialFrame trial_frame(const TrialSpec& spec, const Experiment& experiment, const Study& study);

}  // namespace matchbench
