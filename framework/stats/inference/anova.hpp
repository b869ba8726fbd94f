// The mixed analysis of variance: one factor between people and one within them.
#pragma once

#include <span>
#include <vector>

namespace matchbench {

/// One group's people, each with a value at every level of the within factor.
using AnovaGroup = std::vector<std::vector<double>>;

/// `f` and what follows from it are NaN where there is no error variance to test against.
struct AnovaEffect {
  double f, df1, df2, p;
  double mean_square_error, partial_eta_squared;
};

struct MixedAnova {
  AnovaEffect between, within, interaction;
};

/// Type III sums of squares, so each group counts equally in the within effect, whatever its size. With
/// more than two levels, degrees of freedom carry the Greenhouse-Geisser correction. No group is empty, and
/// there are at least two levels. With one group, only `within` is defined.
MixedAnova mixed_anova(std::span<const AnovaGroup> groups);

struct MeanOfPeople {
  double mean, count;
  double variance;  ///< Of the mean; NaN for one person.
};

/// The mean over a group of `weights` times each person's values.
MeanOfPeople mean_of_people(const AnovaGroup& group, std::span<const double> weights);

/// Welch's test that several means are equal, which does not assume equal variances. It has no
/// `mean_square_error` or `partial_eta_squared`.
AnovaEffect welch_anova(std::span<const MeanOfPeople> means);

}  // namespace matchbench
