// Metrics over transactions, or over completed comparisons. Each kind is a study of its own, made of merged
// pairs, which is counted and resampled like any other and with the same weights.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "estimation/batch.hpp"

namespace matchbench {

class OverStudies {
 public:
  /// Where a system has no scores yet, it only checks what the pairs alone can tell.
  OverStudies(const Experiment& experiment, const Study& study, Registry& registry, const Machine& machine);

  /// `groups`, and then its own.
  std::vector<Group> with_groups(std::vector<Group> groups) const;

  void evaluate(const Machine& machine, const ResamplingUnits* units, Evaluation& evaluation,
                std::map<std::string, SystemFindings>& findings) const;

 private:
  struct Part {
    Over over;
    Experiment experiment;  ///< With only this kind's metrics, as plain ones.
    Study study;
    Schedule schedule;
    Budget budget;
  };
  std::deque<Part> parts_;
};

}  // namespace matchbench
