// The verdicts on requirements, as a statement that an auditor can follow.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "report/page/page.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

using RequirementRows = std::vector<const RequirementRow*>;

std::string population_text(const ResultsView& view, const RequirementRows& rows) {
  const char* simulated = view.results().simulated ? " The data is simulated." : "";
  if (const DesignInfo* design = required_design(view, *rows[0])) {
    return fmt::format("The people from whom the sample of `{}` was drawn. {}{}", design->name,
                       coverage_note(*design), simulated);
  }
  std::vector<std::string> systems;
  for (const auto* row : rows) add_distinct(systems, row->system);
  const MetricInfo* metric = view.measure(rows[0]->metric, rows[0]->output).metric;
  const Over over = metric != nullptr ? metric->over : Over::comparisons;
  const char* trials =
      over == Over::completed ? "completed comparisons" : over_names.at(static_cast<std::size_t>(over));
  std::vector<std::string> parts;
  for (const std::string& system : systems) {
    const auto count = [&](const char* output) {
      return view.value(system, "all", counts_name(over), output);
    };
    if (std::isnan(count("mated"))) continue;
    add_distinct(parts, fmt::format("{} mated and {} non-mated {} of {}", number_text(count("mated")),
                                    number_text(count("non_mated")), trials,
                                    std::isnan(count("subjects")) ? "subjects who are not identified"
                                                                  : counted(count("subjects"), "subject")));
  }
  return fmt::format("{}. The verdicts hold for people and conditions like theirs.{}",
                     parts.empty() ? "The pairs that were compared" : join(parts, "; "), simulated);
}

std::string method_text(const ResultsView& view, const RequirementRows& rows) {
  const auto exact = static_cast<std::size_t>(std::ranges::count(rows, true, &RequirementRow::exact));
  const DesignInfo* design = required_design(view, *rows[0]);
  const std::string inexact =
      design != nullptr ? fmt::format(
                              "by {} method, which allows for the sampling design, and weighs each stratum "
                              "by its share of the frame",
                              design->is_rate ? "Korn and Graubard's" : "Student's")
      : view.results().replicates == 0 ? "not available without intervals"
      : std::isnan(view.value(rows[0]->system, "all", "counts", "subjects")) && !rows[0]->system.empty()
          ? "which take each pair to be of other people"
          : "from the variation between subjects, which allows for a subject's several trials and for "
            "difficult subjects whom the test may lack";
  const std::string source = exact == rows.size() ? "exact, by Clopper and Pearson's method"
                             : exact > 0
                                 ? "exact (Clopper and Pearson) where marked, and otherwise " + inexact
                                 : inexact;
  return fmt::format(
      "One-sided {} confidence bounds, {}. Pass: the {} bound meets the limit. Fail: not even the {} bound "
      "does. Otherwise it is undecided.",
      short_percent(rows[0]->confidence), source, rows[0]->at_least ? "lower" : "upper",
      rows[0]->at_least ? "upper" : "lower");
}

Html verdict_table(const ResultsView& view, const RequirementRows& rows) {
  const bool mixed = std::ranges::count(rows, rows[0]->exact, &RequirementRow::exact) < std::ssize(rows);
  const bool several = rows.front()->system != rows.back()->system;
  HtmlTable table(several || rows[0]->system.empty() ? "Cohort" : view.title("systems", rows[0]->system));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const RequirementRow& row = *rows[i];
    if (several && (i == 0 || rows[i - 1]->system != row.system))
      table.add_heading(view.title("systems", row.system));
    const auto number = [&](double value) { return requirement_number(view, row, value); };
    table.add_row(cohort_label(row.cohort));
    table.set("Subjects", number_text(row.subjects));
    if (!std::isnan(row.errors + row.trials))
      table.set("Errors", number_text(row.errors) + " of " + number_text(row.trials));
    table.set("Observed", number(row.value));
    table.set("Lower bound", number(row.at_least ? row.bound : row.opposite_bound));
    table.set("Upper bound", html("{}{}", number(row.at_least ? row.opposite_bound : row.bound),
                                  table.footnote(mixed && row.exact ? "exact" : "")));
    table.set("Limit", number(row.limit));
    table.set("Verdict", html("<span class=tag data-tag={}>{}</span>{}", verdict_label(row.verdict),
                              verdict_label(row.verdict), table.footnote(row.note)));
  }
  return table.markup();
}

}  // namespace

Html verdicts_section(const ResultsView& view) {
  const Results& results = view.results();
  if (results.requirements.empty()) return {};
  auto statements = finding_statements(view);
  std::erase_if(statements,
                [](const Statement& one) { return one.finding.kind != FindingKind::requirement; });
  Html section = statement_list(statements);
  std::vector<std::string> names;
  for (const RequirementRow& row : results.requirements) add_distinct(names, row.requirement);
  for (const std::string& name : names) {
    RequirementRows rows;
    for (const RequirementRow& row : results.requirements) {
      if (row.requirement == name) rows.push_back(&row);
    }
    Reader reader;
    section += html(
        "<h3>Requirement "
        "<code>{}</code></h3>\n<dl><dt>Claim<dd>{}<dt>Population<dd>{}<dt>Method<dd>{}</dl>\n{}",
        name,
        phrase_markup((requirement_claim(view, *rows[0]) +=
                       rows.front()->cohort != rows.back()->cohort ? " in every cohort" : "")
                          .as_sentence(),
                      reader),
        prose(population_text(view, rows)), method_text(view, rows), verdict_table(view, rows));
  }
  return section += html(
             "<h3>Record</h3>\n<p class=explain>Evaluated on {} by matchbench {}, from the inputs below. The "
             "terms are those of "
             "ISO/IEC 19795-1; no conformance to it is claimed.</p>\n{}",
             results.date, property(results.versions, "matchbench"), file_table(results, "input"));
}

}  // namespace matchbench
