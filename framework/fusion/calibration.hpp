// The pairs that a fusion is fitted on, and the subjects that it has thereby seen.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/machine.hpp"
#include "experiment/experiment.hpp"
#include "protocol/roster.hpp"

namespace matchbench {

/// Subjects as sorted, distinct `subject_fingerprint`s.
using Fingerprints = std::vector<std::uint32_t>;

void sort_distinct(Fingerprints& subjects);

/// Those of `subjects` that have an evaluated pair in `roster`, and how many subjects have one.
std::pair<Fingerprints, std::size_t> evaluated_among(const Fingerprints& subjects, const Roster& roster);

struct Calibration {
  std::vector<Cell> cells;
  std::vector<std::uint8_t> mated;  ///< Empty unless the rule learns from labels, as is the next.
  Fingerprints subjects;
};

/// From the roster's `developed` or `evaluated` pairs. A rule that `learns` gets mated and non-mated pairs
/// in equal numbers, as far as there are enough.
Calibration choose_calibration(const SystemSpec& spec, std::shared_ptr<const Roster> from, Role role,
                               bool learns, const Machine& machine);

}  // namespace matchbench
