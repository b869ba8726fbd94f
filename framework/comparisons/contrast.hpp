// Finding figures, and differences between them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/cohort_key.hpp"
#include "experiment/experiment.hpp"
#include "model/evaluation.hpp"

namespace matchbench {

/// A figure with its sign in a sum. `figure` is never null, and `name` stands for it in notes.
struct ContrastTerm {
  const Figure* figure;
  double sign = 1;
  std::string name;
};

struct Contrast {
  Estimate difference;
  double standard_error = undefined;
  double p = undefined;  ///< Where it is undefined, `difference.note` says why.
};

/// The signed sum of the terms, with a t interval at `level` and a two-sided p from the spread of the
/// same sum in each replicate.
Contrast contrast_of(std::span<const ContrastTerm> terms, double level);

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
