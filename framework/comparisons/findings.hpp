// Deciding verdicts, and choosing which findings a reader sees and in what order.
#pragma once

#include <span>
#include <vector>

#include "base/results/results.hpp"

namespace matchbench {

/// A lead or a gap that may become a finding.
struct Candidate {
  Finding finding;
  double clarity = 0;  ///< About how many standard errors it is, even where it is untested.
};

/// The one rule for leads, gaps and comparisons. An undefined `p_adjusted` is untested.
Verdict verdict_of(double p_adjusted, double level);

/// The level at which an interval agrees with the verdict on `p_adjusted`, which corrects `p` for at most
/// `tests` tests.
double adjusted_level(double level, double p, double p_adjusted, double tests);

/// The same difference, taken the other way round if it is negative.
Estimate size_of(Estimate difference);

/// Sets the operating point and the findings. `leads` hold at most one for each metric, on all pairs, and
/// `gaps` each listed pair of cohorts.
void choose_findings(std::span<const Candidate> leads, std::vector<Finding> comparisons,
                     std::span<const Candidate> gaps, Results& results);

/// Puts a finding for each requirement and system before the others.
void add_requirement_findings(Results& results);

/// Gives findings to results that release 0.1.0 wrote, from the tests that they hold.
void upgrade_findings(Results& results);

}  // namespace matchbench
