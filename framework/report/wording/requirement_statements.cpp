// Verdicts on requirements.
#include <algorithm>
#include <cmath>
#include <iterator>

#include "report/wording/clauses.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// The note of an undecided row says what would settle that row, and not the others.
Phrase what_would_settle(const RequirementRow& row, const std::vector<RequirementRow>& rows) {
  const auto undecided = std::ranges::count(rows, Verdict::undecided, &RequirementRow::verdict);
  if (undecided == 1) return Phrase(row.note).as_sentence();
  return phrase(std::isnan(row.more_subjects) ? "{}" : "there, {}", row.note)
      .as_sentence()
      .then(phrase("{} of the {} figures are undecided.", std::to_string(undecided),
                   std::to_string(rows.size())));
}

}  // namespace

const DesignInfo* required_design(const ResultsView& view, const RequirementRow& row) {
  return row.system.empty() && row.comparison.empty() ? find_named(view.results().design_infos, row.metric)
                                                      : nullptr;
}

std::string coverage_note(const DesignInfo& design) {
  return design.covers.empty() ? "" : "The sample " + design.covers + '.';
}

std::string requirement_number(const ResultsView& view, const RequirementRow& row, double number) {
  const Measure measure = view.measure(row.metric, row.output);
  if (!row.comparison.empty() && !std::isnan(number)) return difference_text({number}, measure);
  const DesignInfo* design = required_design(view, row);
  const bool rate = design != nullptr ? design->is_rate : is_rate(measure);
  if (number == row.limit) return rate ? short_percent(number) : number_text(number, 15);
  // A bound must not look equal to a limit that it misses, or meets.
  const auto text = [&](double value, int digits) {
    return rate ? percent_text(value, digits) : number_text(value, digits + 1);
  };
  int digits = 3;
  while (digits < 12 && text(number, digits) == text(row.limit, digits)) ++digits;
  return text(number, digits);
}

Phrase requirement_claim(const ResultsView& view, const RequirementRow& row) {
  const DesignInfo* design = required_design(view, row);
  const Phrase figure =
      design == nullptr
          ? measure_phrase(view.measure(row.metric, row.output))
          : phrase("the {}{}", design->is_rate ? "rate" : "mean",
                   design->outcome.empty() ? Phrase() : phrase(" of {}", code(design->outcome)));
  return phrase(
      "{} is at {} {}",
      row.comparison.empty() ? figure : phrase("the difference {} in {}", code(row.comparison), figure),
      row.at_least ? "least" : "most", strong(requirement_number(view, row, row.limit)));
}

Statement requirement_statement(const ResultsView& view, const Finding& finding) {
  Statement statement{.tag = verdict_label(finding.verdict), .finding = finding};
  std::vector<RequirementRow> rows;
  std::ranges::copy_if(view.results().requirements, std::back_inserter(rows), [&](const RequirementRow& row) {
    return row.requirement == finding.name && row.system == finding.system;
  });
  const auto deciding = std::ranges::find(rows, finding.first, &RequirementRow::cohort);
  if (deciding == rows.end()) return statement;
  const RequirementRow& row = *deciding;
  const DesignInfo* design = required_design(view, row);
  const auto number = [&](double value) { return requirement_number(view, row, value); };
  const char* verb = row.verdict == Verdict::pass   ? "meets"
                     : row.verdict == Verdict::fail ? "fails"
                                                    : "is not shown to meet or to fail";
  // `--require` names a requirement by its own text.
  const bool typed = row.requirement.find('=') != std::string::npos;
  statement.text = phrase("{} {} the requirement that {}{}{}.",
                          row.system.empty() ? Phrase(design != nullptr ? "The sample" : "The study")
                                             : system_phrase(view, row.system),
                          verb, requirement_claim(view, row), rows.size() > 1 ? " in every cohort" : "",
                          typed ? Phrase() : phrase(" ({})", code(row.requirement)));
  const Phrase where = row.cohort == "all"
                           ? Phrase(design != nullptr ? "over the whole sample" : "over all pairs")
                           : phrase("on {}", cohort_phrase(row.cohort));
  const bool failed = row.verdict == Verdict::fail;
  const double bound = failed ? row.opposite_bound : row.bound;
  if (!std::isnan(row.value + bound)) {
    statement.text.then(
        phrase("{}{} it is {}, and at {} {} with {} confidence",
               rows.size() > 1 && row.verdict == Verdict::pass ? "closest to the limit, " : "", where,
               strong(number(row.value)), row.at_least != failed ? "least" : "most", number(bound),
               short_percent(row.confidence))
            .as_sentence());
  } else if (row.cohort != "all") {
    statement.text.then(phrase("The verdict rests {}.", where));
  }

  if (design != nullptr) statement.text.then(coverage_note(*design));
  if (row.verdict == Verdict::undecided)
    statement.text.then(what_would_settle(row, rows));
  else
    statement.detail.then(Phrase(row.note).as_sentence());
  return statement;
}

}  // namespace matchbench
