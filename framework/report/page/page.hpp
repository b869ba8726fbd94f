// The parts of report.html. Each is empty where it has nothing to say.
#pragma once

#include <string>
#include <vector>

#include "report/page/figure_list.hpp"
#include "report/page/html.hpp"
#include "report/results/folder.hpp"
#include "report/results/view.hpp"

namespace matchbench {

/// report.html and the files of figures/. Figures that cannot be drawn cost a warning, not the page.
std::vector<OutputFile> report_files(const Results& results);

/// A row of the metric tables.
struct TableEntry {
  Html label;
  std::string system, cohort;
  std::string heading;  ///< Starts a group of rows.
};

/// Every metric for these rows, each rate with its interval and the counts behind it.
Html metric_tables(const ResultsView& view, const std::vector<TableEntry>& entries);
/// The featured FMR alone.
Html fmr_table(const ResultsView& view, const std::vector<TableEntry>& entries);
/// Places down the side and outputs along the top. Differences are shown in the units of `measure`.
Html long_rows_table(const LongRows& rows, Measure measure = {});
/// A value above its interval, with its note as a footnote of `table`.
Html estimate_cell(const Estimate& estimate, HtmlTable& table, Measure measure = {},
                   const std::string& counts = {});
/// Datasets of one kind in one table, keys first.
Html dataset_table(const std::vector<const Dataset*>& datasets, const Properties& known_keys = {});

Html systems_section(const ResultsView& view, FigureList& figures);
Html cohorts_section(const ResultsView& view, FigureList& figures);
Html threshold_slider(const ResultsView& view, FigureList& figures, const std::string& system);
Html comparisons_section(const ResultsView& view, FigureList& figures);
Html designs_section(const ResultsView& view, FigureList& figures);
Html provenance_section(const Results& results);

}  // namespace matchbench
