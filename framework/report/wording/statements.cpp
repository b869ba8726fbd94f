#include "report/wording/statements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <tuple>

#include "report/wording/clauses.hpp"

namespace matchbench {
namespace {

Statement statement_of(const ResultsView& view, LikeFindings findings) {
  switch (findings[0]->kind) {
    case FindingKind::lead:
      return lead_statement(view, *findings[0]);
    case FindingKind::gap:
      return gap_statement(view, findings);
    case FindingKind::requirement:
      return requirement_statement(view, *findings[0]);
    default:
      return comparison_statement(view, findings);
  }
}

/// Findings with the same key are told together. It is empty for one that stands alone.
std::string likeness(const Finding& finding) {
  const auto verdict = static_cast<int>(finding.verdict);
  if (finding.kind == FindingKind::comparison && finding.comparison_kind == ComparisonKind::stability &&
      !finding.first.empty())
    return fmt::format("{}\n{}", verdict, finding.name);
  if (finding.kind != FindingKind::gap) return "";
  return fmt::format("{}\n{}\n{}\n{}", verdict, finding.grouping, finding.output,
                     finding.verdict == Verdict::supported ? finding.first + '\n' + finding.second : "");
}

/// Whether a gap would only repeat what is said of its system and grouping, or muddy it. AUC and the like
/// follow from the two error rates, and a search that resolves nothing denies no declared comparison.
bool adds_nothing(const ResultsView& view, const Finding& gap) {
  const auto of_errors = [&](const Finding& one) {
    const Measure measure = view.measure(one.metric, one.output);
    return is_fnmr(measure) || is_fmr(measure);
  };
  return gap.kind == FindingKind::gap &&
         std::ranges::any_of(view.results().findings, [&](const Finding& other) {
           if (other.grouping != gap.grouping) return false;
           if (other.kind == FindingKind::comparison)
             return gap.verdict == Verdict::unresolved && other.verdict == Verdict::supported &&
                    other.system == gap.system;
           return other.system == gap.system && other.verdict == gap.verdict && !of_errors(gap) &&
                  (of_errors(other) || &other < &gap);
         });
}

/// Whether a declared difference says what the lead has said, only with an interval for other tests.
bool repeats_lead(const ResultsView& view, const Finding& difference) {
  const auto told = [](const Finding& one) {
    return std::tie(one.metric, one.output, one.first, one.second, one.verdict);
  };
  return difference.kind == FindingKind::comparison &&
         difference.comparison_kind == ComparisonKind::difference &&
         (difference.cohort.empty() || difference.cohort == "all") &&
         std::ranges::any_of(view.results().findings, [&](const Finding& lead) {
           return lead.kind == FindingKind::lead && told(lead) == told(difference);
         });
}

/// A lead that could be chance follows the experiment's own questions, if one of those has an answer.
void put_answers_first(std::vector<Statement>& statements) {
  const auto kind = [](const Statement& one) { return one.finding.kind; };
  const auto lead = std::ranges::find(statements, FindingKind::lead, kind);
  if (lead == statements.end() || lead->finding.verdict != Verdict::unresolved) return;
  const auto end = std::find_if(lead + 1, statements.end(),
                                [&](const Statement& one) { return kind(one) != FindingKind::comparison; });
  if (std::any_of(lead + 1, end,
                  [](const Statement& one) { return one.finding.verdict == Verdict::supported; }))
    std::rotate(lead, lead + 1, end);
}

}  // namespace

std::vector<Statement> finding_statements(const ResultsView& view) {
  std::vector<Statement> statements;
  for (const Finding& finding : view.results().findings)
    statements.push_back(statement_of(view, std::array{&finding}));
  extend(statements, design_statements(view, false));
  return statements;
}

std::vector<Statement> opening_statements(const ResultsView& view) {
  const auto& findings = view.results().findings;
  std::vector<std::string> keys;
  std::vector<std::vector<const Finding*>> groups;
  for (const Finding& finding : findings) {
    if (adds_nothing(view, finding) || repeats_lead(view, finding)) continue;
    const std::string key = likeness(finding);
    const auto place = add_distinct(keys, key.empty() ? std::to_string(keys.size()) : key);
    groups.resize(keys.size());
    groups[place].push_back(&finding);
  }
  std::vector<Statement> statements;
  statements.reserve(groups.size());
  for (const auto& group : groups) statements.push_back(statement_of(view, group));
  put_answers_first(statements);
  if (std::ranges::count(findings, FindingKind::lead, &Finding::kind) == 0) {
    const auto first_gap = std::ranges::find(statements, FindingKind::gap,
                                             [](const Statement& one) { return one.finding.kind; });
    const auto accuracy = accuracy_statements(view);
    statements.insert(first_gap, accuracy.begin(), accuracy.end());
  }
  extend(statements, design_statements(view, true));
  extend(statements, limit_statements(view));
  std::set<std::string> said;
  for (Statement& statement : statements)
    std::erase_if(statement.cautions,
                  [&](const std::string& caution) { return !said.insert(caution).second; });
  return statements;
}

Phrase with_cautions(const Statement& statement) {
  Phrase whole = statement.text;
  for (const std::string& caution : statement.cautions) whole.then(caution);
  return whole;
}

}  // namespace matchbench
