// The pairs from which a design picks trials, each with the share of the judges that decide it rightly.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "experiment/experiment.hpp"
#include "model/study.hpp"

namespace matchbench {

struct TrialStratum {
  std::string cohort;  ///< Such as `race=a&sex=f`.
  bool mated;
  std::uint32_t block;
  double share;
  double size = 0;  ///< All its pairs, of which the frame may hold only some.
};

/// A bounded, seeded sample of each stratum's pairs at each level of difficulty. The arrays are by pair.
struct TrialFrame {
  std::shared_ptr<const Pairs> pairs;
  std::vector<TrialStratum> strata;

  std::vector<Cell> cells;
  std::vector<std::uint32_t> stratum, probe_subject, reference_subject, block;
  std::vector<double> right, weight;
};

TrialFrame trial_frame(const TrialSpec& spec, const Experiment& experiment, const Study& study);

}  // namespace matchbench
