#include "report/tables.hpp"

#include <fmt/core.h>

#include <string_view>

#include "base/text.hpp"
#include "report/wording/statements.hpp"

namespace matchbench {
namespace {

std::string csv_cell(double number) { return csv_number(number); }
std::string csv_cell(std::string_view text) { return csv_text(text); }
std::string csv_cell(Verdict verdict) { return verdict_names.at(static_cast<std::size_t>(verdict)); }

template <class... Cells>
void append_row(std::string& table, const Cells&... cells) {
  ((table += csv_cell(cells), table += ','), ...);
  table.back() = '\n';
}

template <class Row, class... Keys>
std::string long_table(std::string_view header, const std::vector<Row>& rows, Keys... keys) {
  auto table = fmt::format("{},output,value,low,high,note\n", header);
  for (const auto& row : rows) {
    const Estimate& estimate = row.estimate;
    append_row(table, row.*keys..., row.output, estimate.value, estimate.low, estimate.high, estimate.note);
  }
  return table;
}

std::string findings_table(const ResultsView& view) {
  std::string table = "kind,system,grouping,metric,output,first,second,verdict,p_adjusted,text\n";
  for (const Statement& statement : finding_statements(view)) {
    const Finding& one = statement.finding;
    append_row(table, finding_kind_names.at(static_cast<std::size_t>(one.kind)), one.system, one.grouping,
               one.metric, one.output, one.first, one.second,
               one.kind == FindingKind::design ? "" : csv_cell(one.verdict), one.p_adjusted,
               Reader().plain(with_cautions(statement).then(statement.detail)));
  }
  return table;
}

std::string requirements_table(const Results& results) {
  std::string table = "requirement,system,cohort,value,bound,limit,verdict,note\n";
  for (const RequirementRow& row : results.requirements)
    append_row(table, row.requirement, row.system, row.cohort, row.value, row.bound, row.limit, row.verdict,
               row.note);
  return table;
}

std::string worst_errors_table(const std::vector<const Dataset*>& lists) {
  std::string table = "system,errors,score,probe,probe_subject,reference,reference_subject\n";
  for (const Dataset* list : lists) {
    for (std::size_t row = 0; row < dataset_rows(*list); ++row) {
      const auto text = [&](const char* column) { return text_at(*list, column, row); };
      append_row(table, property(list->keys, "system"), property(list->keys, "errors"),
                 number_at(*list, "score", row), text("probe"), text("probe_subject"), text("reference"),
                 text("reference_subject"));
    }
  }
  return table;
}

std::string failures_table(const std::vector<const Dataset*>& lists) {
  std::string table = "system,sample,other,cause\n";
  for (const Dataset* list : lists) {
    for (std::size_t row = 0; row < dataset_rows(*list); ++row)
      append_row(table, property(list->keys, "system"), text_at(*list, "sample", row),
                 text_at(*list, "other", row), text_at(*list, "cause", row));
  }
  return table;
}

}  // namespace

std::vector<CsvTable> figure_tables(const Results& results) {
  return {{"metrics.csv", long_table("system,cohort,metric", results.metrics, &MetricRow::system,
                                     &MetricRow::cohort, &MetricRow::metric)},
          {"comparisons.csv", long_table("comparison,term", results.comparisons, &ComparisonRow::comparison,
                                         &ComparisonRow::term)},
          {"designs.csv",
           long_table("design,stratum", results.designs, &DesignRow::design, &DesignRow::stratum)}};
}

std::vector<CsvTable> further_tables(const Results& results) {
  const ResultsView view(results);
  std::vector<CsvTable> tables{{"findings.csv", findings_table(view)}};
  if (!results.requirements.empty()) tables.push_back({"requirements.csv", requirements_table(results)});
  if (const auto lists = view.datasets("worst"); !lists.empty())
    tables.push_back({"worst_errors.csv", worst_errors_table(lists)});
  if (const auto lists = view.datasets("failures"); !lists.empty())
    tables.push_back({"failures.csv", failures_table(lists)});
  return tables;
}

}  // namespace matchbench
