// Every table, for `--details`.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/terminal/layout.hpp"
#include "report/terminal/terminal.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// Cells, and the notes to which they point.
class TerminalCells {
 public:
  std::string cell(const Estimate* estimate, Measure measure = {}) {
    if (estimate == nullptr) return "";
    auto text = figure_text(*estimate, measure);
    if (const auto interval = interval_text(*estimate, measure); !interval.empty())
      text += " (" + interval + ")";
    for (const auto& note : note_parts(estimate->note))
      text += fmt::format(" [{}]", add_distinct(notes_, note) + 1);
    return text;
  }

  [[nodiscard]] std::string notes() const {
    std::string text;
    for (std::size_t index = 0; index < notes_.size(); ++index)
      text += paragraph(notes_[index], fmt::format("[{}]", index + 1), 5);
    return text;
  }

 private:
  std::vector<std::string> notes_;
};

/// Systems with cohorts.
using SummaryPlaces = std::vector<std::pair<std::string, std::string>>;

std::string column_title(Measure measure) {
  const auto& [metric, output] = measure;
  return metric->name == output->name ? metric->name : metric->name + '.' + output->name;
}

/// Figures that only a few of the places have stand in a table of their own.
std::string terminal_metrics(const ResultsView& view, const SummaryPlaces& places, TerminalCells& cells) {
  TerminalRows common{{"system", "cohort"}};
  for (const auto& [system, cohort] : places) common.push_back({system, cohort});
  TerminalRows rare = common;
  const auto add_column = [&](const std::string& title, const std::string& metric,
                              const std::string& output) {
    const auto find = [&](const auto& place) { return view.find(place.first, place.second, metric, output); };
    const auto filled = std::ranges::count_if(places, find);
    if (filled == 0) return;
    TerminalRows& rows = 2 * filled < std::ssize(places) ? rare : common;
    rows[0].push_back(title);
    for (std::size_t row = 0; row < places.size(); ++row) {
      rows[row + 1].push_back(cells.cell(find(places[row]), view.measure(metric, output)));
    }
  };
  add_column("mated", "counts", "mated"), add_column("non-mated", "counts", "non_mated");
  for (const auto* output : {"failed_mated", "failed_non_mated"}) {
    const auto any = [&](const auto& system) { return view.value(system, "all", "counts", output) > 0; };
    if (std::ranges::any_of(view.systems(), any)) add_column(output, "counts", output);
  }
  for (const auto measure : view.measures())
    add_column(column_title(measure), measure.metric->name, measure.output->name);
  return terminal_table(common, 2) + terminal_table(rare, 2);
}

std::string terminal_systems(const ResultsView& view, TerminalCells& cells) {
  SummaryPlaces places;
  SummaryPlaces gaps;
  for (const auto& system : view.systems()) {
    for (const auto& cohort : view.cohorts()) {
      if (view.find(system, cohort, "counts", "mated") != nullptr) places.emplace_back(system, cohort);
    }
    for (const auto& grouping : view.results().groupings) gaps.emplace_back(system, grouping.name);
  }
  const auto text = terminal_metrics(view, places, cells);
  return text + terminal_metrics(view, gaps, cells);
}

std::string terminal_comparisons(const Results& results, TerminalCells& cells) {
  TerminalRows rows{{"comparison", "term", "estimate", "p", "p (Holm)"}};
  for (const auto& row : results.comparisons) {
    if (rows.size() == 1 || rows.back()[0] != row.comparison || rows.back()[1] != row.term) {
      rows.push_back({row.comparison, row.term, "", "", ""});
    }
    if (row.output == "p" || row.output == "p_holm") {
      rows.back()[row.output == "p" ? 3 : 4] = p_value_text(row.estimate.value);
    } else if (rows.back()[2].empty()) {
      rows.back()[2] =
          (row.output == "difference" ? "" : output_label(row.output) + " ") + cells.cell(&row.estimate);
    }
  }
  return terminal_table(rows, 2);
}

std::string terminal_designs(const ResultsView& view, TerminalCells& cells) {
  TerminalRows rows{{"design", "stratum", "output", "value"}};
  for (const auto& row : view.results().designs)
    rows.push_back({row.design, row.stratum, row.output, cells.cell(&row.estimate)});
  return terminal_table(rows, 3);
}

}  // namespace

std::string detailed_tables(const ResultsView& view) {
  TerminalCells cells;
  std::string text = terminal_systems(view, cells);
  text += terminal_comparisons(view.results(), cells);
  text += terminal_designs(view, cells);
  return text + cells.notes();
}

}  // namespace matchbench
