// What the kinds of comparison share.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "comparisons/contrast.hpp"
#include "comparisons/declared_findings.hpp"

namespace matchbench {

/// Gives a tested effect with its interval at any level.
using EffectAt = std::function<Estimate(double level)>;

/// One comparison's view of the figures, and its way into the results.
struct ComparisonWriter {
  const ComparisonSpec& spec;
  const Experiment& experiment;
  const FigureFinder& figures;
  Results& results;
  std::map<TermKey, EffectAt>& effects;  ///< Of the terms that findings are made of.

  double level() const { return experiment.intervals.level; }
  void row(const std::string& term, const std::string& output, Estimate estimate) const;
  /// `reason` is kept only if the value is undefined.
  void number(const std::string& term, const std::string& output, double value,
              const std::string& reason = {}) const;
  /// Adds `p`, and a `p_holm` that is filled in once all comparisons are done.
  void test(const std::string& term, double p, const std::string& reason = {}) const;
};

void compare_by_anova(const ComparisonWriter& out);
void compare_stability(const ComparisonWriter& out);

/// The attributes whose cohorts an ANOVA or a stability comparison reads for `system`.
std::vector<AttributeName> rater_grouping(const ComparisonSpec& spec, const Experiment& experiment,
                                          const std::string& system);

/// The sum that a difference or an interaction is about.
std::vector<ContrastTerm> contrast_terms(const ComparisonSpec& spec, const FigureFinder& figures);
Contrast contrast_of(const ComparisonSpec& spec, const FigureFinder& figures);

}  // namespace matchbench
