// The parts of report.html. Each is empty where it has nothing to say.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "report/page/chart_list.hpp"
#include "report/page/html.hpp"
#include "report/results/folder.hpp"
#include "report/results/view.hpp"
#include "report/wording/statements.hpp"

namespace matchbench {

/// report.html and the files of figures/. Unless the results allow identities, they name nobody.
std::vector<OutputFile> report_files(const Results& results);

/// The report's charts, as `charts_json` gives them.
std::string report_charts_json(const Results& results);

/// A row of the metric tables.
struct TableEntry {
  Html label;
  std::string system, cohort;
  std::string heading;  ///< Starts a group of rows.
  bool pooled = false;  ///< `cohort` is a grouping, and the row has only the FMR within its cohorts.
};

/// Every metric for these rows, each rate with its interval and the counts behind it. The errors at the
/// operating point come first.
Html metric_tables(const ResultsView& view, const std::vector<TableEntry>& entries);
/// The featured FMR alone.
Html fmr_table(const ResultsView& view, const std::vector<TableEntry>& entries);
/// A figure above its interval and its counts, with its note as a footnote of `table`.
Html figure_cell(const std::string& figure, const std::string& interval, const std::string& note,
                 HtmlTable& table, const std::string& counts = {});
/// Places down the side and outputs along the top. `fill` sets a row's cell in the table's last row.
Html long_rows_table(const std::string& corner, const LongRows& rows,
                     const std::function<void(const LongRow&, HtmlTable&)>& fill);
/// Datasets of one kind in one table, keys first.
Html dataset_table(const std::string& corner, const std::vector<const Dataset*>& datasets,
                   const Properties& known_keys = {});
/// The files that have `role`, or all, with their hashes.
Html file_table(const Results& results, const std::string& role = {});

Html system_link(const std::string& system, const std::string& title);
Html phrase_markup(const Phrase& phrase, Reader& reader);
Html statement_list(const std::vector<Statement>& statements);

Html verdicts_section(const ResultsView& view);
Html findings_section(const ResultsView& view);
Html comparisons_section(const ResultsView& view, ChartList& charts);
Html designs_section(const ResultsView& view, ChartList& charts);
Html systems_section(const ResultsView& view, ChartList& charts);
/// A panel for each system, of which the page shows one at a time.
Html panels_section(const ResultsView& view, ChartList& charts);
Html threshold_slider(const ResultsView& view, ChartList& charts, const std::string& system);
Html provenance_section(const Results& results);

}  // namespace matchbench
