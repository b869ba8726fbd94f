// Finding figures, and differences between them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/results/cohort_key.hpp"
#include "experiment/experiment.hpp"
#include "model/evaluation.hpp"

namespace matchbench {

/// Why nothing is concluded from a figure whose `people_unknown` is set.
inline constexpr const char* no_subject_ids =
    "there are no subject ids, and pairs that share people would make chance look like a difference; give "
    "subjects, or state `intervals: {independent_pairs: true}` if no person repeats";

/// A figure with its sign or weight in a sum. `figure` is never null, and `name` stands for it in notes.
struct ContrastTerm {
  const Figure* figure;
  double sign = 1;
  std::string name;
};

/// A signed sum of figures, with Student's test on the spread of the same sum in each replicate.
struct Contrast {
  /// `stratified` terms are weighted strata that share no subject. Their degrees of freedom add up, where
  /// otherwise the smallest term's count.
  explicit Contrast(std::span<const ContrastTerm> terms, bool stratified = false);

  /// With its interval at `level`, cut to what is possible, or else with `why_untested`.
  Estimate difference(double level) const;

  double value = 0;
  double standard_error = undefined;
  double p = undefined;  ///< Two-sided.
  std::string why_untested;
  /// Its shape is `none` if some term has no interval. Otherwise its variance may still be 0.
  Uncertainty uncertainty;
  bool people_unknown = false;
};

/// The mean of proportions, weighted by their `sign`s. Their replicates are paired, so its interval allows
/// for shared subjects and for the setting of the threshold. `hidden` is relative variance that they do not
/// show.
Estimate weighted_proportion(std::span<const ContrastTerm> parts, double level, double hidden = 0);

/// A cohort of a grouping, by its labels.
struct LabelledFigure {
  std::vector<std::string> labels;
  const Figure* figure;
};

/// Looks up what comparisons name. A name that the results lack is thrown as an InputError.
class FigureFinder {
 public:
  explicit FigureFinder(const Evaluation& evaluation) : evaluation_(evaluation) {}

  /// For a system that could not start, an undefined figure with that reason.
  const Figure& at(const std::string& system, const ComparedCohort& cohort, const ComparedValue& value) const;
  std::vector<LabelledFigure> across(const std::string& system, const std::vector<std::string>& attributes,
                                     const ComparedValue& value) const;
  /// The mated and non-mated pairs counted, which tell whether two systems saw the same pairs.
  std::pair<double, double> pair_counts(const std::string& system, const std::string& cohort) const;
  /// Null if there is no such figure.
  const Figure* find(const FigureKey& key) const;

 private:
  const Evaluation& evaluation_;
};

}  // namespace matchbench
