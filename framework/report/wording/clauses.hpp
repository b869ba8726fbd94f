// The parts from which statements are made, and the makers of each kind.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/wording/statements.hpp"

namespace matchbench {

/// A system by its title, which the page links to its panel.
Phrase system_phrase(const ResultsView& view, const std::string& system);
bool are_people(const ResultsView& view, const std::string& system);
/// `ir50 does`, or `examiners do`.
Phrase system_does(const ResultsView& view, const std::string& system);
Phrase cohort_phrase(const std::string& cohort);
/// `FNMR at FMR 1%`.
Phrase measure_phrase(Measure measure);

/// A system in a cohort.
struct Place {
  std::string system, cohort;
};

/// `at an FMR of 1% it rejects 7% of same-person pairs`, or `EER is 3%`. Empty if there is no such figure.
Phrase figure_clause(const ResultsView& view, Measure measure, const Place& place);
/// The same, `against` another place's figure, and then the finding's effect.
Phrase contrast_clause(const ResultsView& view, const Finding& finding, const Place& one, const Place& other);
/// `4.1 points (interval 2 to 6.2)`, or `a ratio of 3.1 (interval 2 to 5)`.
std::string effect_text(const Finding& finding, Measure measure);

/// Says `claim` no more firmly than the verdict allows, followed by `evidence`.
Statement judged(const ResultsView& view, const Finding& finding, const Phrase& claim,
                 const Phrase& evidence);

/// Each tells the first of `findings` in full, and the others along with it.
using LikeFindings = std::span<const Finding* const>;
Statement lead_statement(const ResultsView& view, const Finding& lead);
Statement gap_statement(const ResultsView& view, LikeFindings findings);
Statement comparison_statement(const ResultsView& view, LikeFindings findings);
Statement requirement_statement(const ResultsView& view, const Finding& finding);
/// If `brief`, many plans are told in one statement.
std::vector<Statement> design_statements(const ResultsView& view, bool brief);

std::vector<Statement> accuracy_statements(const ResultsView& view);
std::vector<Statement> limit_statements(const ResultsView& view);

}  // namespace matchbench
