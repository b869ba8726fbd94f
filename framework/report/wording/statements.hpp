// What a run found, in plain words. The verdicts are the engine's: a difference that it does not support
// is called unresolved, never absent.
#pragma once

#include <string>
#include <vector>

#include "report/results/view.hpp"
#include "report/wording/phrase.hpp"

namespace matchbench {

struct Statement {
  std::string tag;                    ///< The verdict, or else what sort of statement it is.
  Phrase text;                        ///< Who is better or worse, on what, by how much and how surely.
  std::vector<std::string> cautions;  ///< Sentences that must go with it, and that others may share.
  Phrase detail;                      ///< The evidence, for those who want it.
  std::string heading;                ///< The user's title, if there is one.
  Finding finding{};                  ///< The one that it is about, or the first of them.
};

/// One for each row of findings.csv: each of the results' findings, and then what the designs found.
std::vector<Statement> finding_statements(const ResultsView& view);

/// The same for a reader: like findings are told together and each caution once, with the accuracy of a
/// system that has no rival and with what limits the figures.
std::vector<Statement> opening_statements(const ResultsView& view);

Phrase with_cautions(const Statement& statement);

/// The design on whose collected sample a requirement is; null if it is on scores.
const DesignInfo* required_design(const ResultsView& view, const RequirementRow& row);
/// A sentence on whom a collected sample covers, if strata were left out of it.
std::string coverage_note(const DesignInfo& design);
/// `FNMR at FMR 0.1% is at most 3%`.
Phrase requirement_claim(const ResultsView& view, const RequirementRow& row);
/// A requirement's figure, bound or limit, in points if it is a difference of rates.
std::string requirement_number(const ResultsView& view, const RequirementRow& row, double number);

}  // namespace matchbench
