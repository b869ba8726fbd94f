// Simulated samples and raters. docs/reference/experiment.md gives the model.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/results/results.hpp"

namespace matchbench {

/// An attribute that is drawn for each subject from the whole numbers `min` to `max`.
struct SimulatedRange {
  std::string attribute;
  std::uint64_t min = 0, max = 0;
};

struct SimulatedCohort {
  Properties labels;
  std::vector<SimulatedRange> ranges;
  std::uint64_t subjects = 0;
  std::uint64_t samples = 2;  ///< Of each subject, in each condition.
  double noise = 0.7;         ///< How far a sample strays from its subject.
  double likeness = 0.1;      ///< The share of a face's variance that its whole cohort has in common.
};

struct PopulationSpec {
  std::vector<SimulatedCohort> cohorts;  ///< All with the same attributes.
  std::string condition;                 ///< An attribute of samples, such as lighting; may be empty.
  std::vector<std::string> conditions;   ///< Its labels.
  double subject_spread = 0.15;          ///< The standard deviation, over subjects, of the log of `noise`.
  double other_race_effect = 0;
};

struct SimulatedRaterGroup {
  Properties labels;  ///< Without `rater_`.
  std::uint64_t raters = 0;
  std::string familiar;
  double noise = 1;
  Location where;
};

struct SimulatedRatersSpec {
  std::vector<SimulatedRaterGroup> groups;  ///< All with the same attributes.
};

}  // namespace matchbench
