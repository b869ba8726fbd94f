// What a run concludes. The engine decides each verdict; reporters only put it into words.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/results/comparison_kind.hpp"
#include "base/results/estimate.hpp"

namespace matchbench {

enum class FindingKind { lead, gap, comparison, requirement, design };
inline constexpr std::array finding_kind_names{"lead", "gap", "comparison", "requirement", "design"};

/// The first three are for leads, gaps and comparisons, and the rest for requirements.
enum class Verdict { supported, unresolved, untested, pass, fail, undecided };
inline constexpr std::array verdict_names{"supported", "unresolved", "untested", "pass", "fail", "undecided"};

/// One row of findings.csv. The figures of its two sides are in `Results::metrics`.
///
/// | Kind        | `first` and `second`                             | `effect`                       |
/// |-------------|--------------------------------------------------|--------------------------------|
/// | lead        | The better system, and its nearest rival         | How far ahead it is            |
/// | gap         | The better cohort of `system`, and the worse     | How far behind the worse one is|
/// | comparison  | As below, the better first if one is better      | The size of what was tested    |
/// | requirement | The cohort that decides the verdict, and nothing | Its figure                     |
///
/// The sides of a comparison:
/// - `difference`: two systems in `cohort`, or two cohorts of `system`.
/// - `interaction`: two systems. `first` gains on `second` in `cohort`, against how they stand in
///   `other_cohort`.
/// - `permutation`: two origins. The systems of `first` favour `cohort` over `other_cohort` more.
/// - `anova`: two groups of raters. `first` favours `cohort` over `other_cohort` more. All four are empty
///   with more than two groups or cohorts.
/// - `stability`: the best cohort and the worst, in one finding for each system or group of raters (`term`).
struct Finding {
  FindingKind kind{};
  Verdict verdict = Verdict::untested;
  std::string system, grouping, metric, output;
  std::string first, second;
  double p_adjusted = undefined;
  /// A difference of at least 0 or a ratio of at least 1, which may be infinite. Its interval allows for
  /// the same tests as `p_adjusted`, so it leaves out "no effect" just when the verdict is `supported`.
  /// If the verdict is `untested`, the note says why.
  Estimate effect;
  bool ratio = false;
  double first_errors = undefined, second_errors = undefined;  ///< Of a rate: the errors on each side.
  /// If a target FMR set the threshold: the false matches that it allows. See `steady_errors`.
  double allowed_false_matches = undefined;

  /// Of a lead: the metrics at whose operating points another system is ahead, that system at each, and
  /// the systems that were not ranked because their pairs differ.
  std::vector<std::string> reversed_at, reversed_by, unranked;

  std::string name;  ///< Of the comparison, requirement or design.
  ComparisonKind comparison_kind{};
  std::string term;  ///< The comparison's rows that were tested.
  std::string cohort, other_cohort;
  bool crossover = false;  ///< Of an interaction or an ANOVA: each side is shown to be ahead in one cohort.
};

/// One row of requirements.csv, and what an auditor needs to follow it.
struct RequirementRow {
  std::string requirement, system, cohort;
  std::string metric, output;
  std::string comparison;  ///< If the limit is on a comparison's difference in that output.
  double value = undefined;
  double bound = undefined;           ///< One-sided, towards the limit. It decides a pass.
  double opposite_bound = undefined;  ///< It decides a fail.
  double limit = undefined;
  bool at_least = false;  ///< Otherwise the limit is the most that is allowed.
  double confidence = undefined;
  Verdict verdict = Verdict::undecided;
  std::string note;
  bool exact = false;  ///< The bounds are Clopper and Pearson's on `errors` of `trials`.
  double errors = undefined, trials = undefined, subjects = undefined;
  double more_subjects = undefined;  ///< If undecided: about how many more would settle it.
};

}  // namespace matchbench
