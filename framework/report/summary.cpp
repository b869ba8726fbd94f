// The summary that a run prints in the terminal.
#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "report/output.hpp"
#include "report/results/view.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

constexpr std::size_t terminal_width = 110;
constexpr std::size_t most_summary_rows = 48;
constexpr std::ptrdiff_t most_grid_lines = 100;

using TerminalRows = std::vector<std::vector<std::string>>;

/// The first row is the header. Columns that do not fit go on below, with the `keys` first ones repeated.
std::string terminal_table(TerminalRows rows, std::size_t keys) {
  if (rows.size() < 2) return "";
  std::vector<std::size_t> widths(rows[0].size());
  for (auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column], column < keys ? 40 : std::string::npos);
      widths[column] = std::max(widths[column], letter_count(row[column]) + 2);
    }
  }
  std::string text;
  for (std::size_t next = keys; next < widths.size(); text += '\n') {
    std::vector<std::size_t> shown;
    std::size_t used = 0;
    const auto show = [&](std::size_t column) { shown.push_back(column), used += widths[column]; };
    while (shown.size() < keys) show(shown.size());
    while (next < widths.size() && (shown.size() == keys || used + widths[next] <= terminal_width))
      show(next++);
    std::string named;
    for (auto row : rows) {
      const auto blank = [&](std::size_t column) { return row[column].empty(); };
      if (std::ranges::all_of(std::span(shown).subspan(keys), blank)) continue;
      if (std::exchange(named, row[0]) == row[0]) row[0].clear();
      std::string line;
      for (const auto column : shown) {
        line.append(row[column]).append(widths[column] - letter_count(row[column]), ' ');
      }
      text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
  }
  return text;
}

/// Cells, and the notes to which they point.
class TerminalCells {
 public:
  std::string cell(const Estimate* estimate, Measure measure = {}) {
    if (estimate == nullptr) return "";
    auto text = value_text(estimate->value, measure);
    if (const auto interval = interval_text(*estimate, measure); !interval.empty())
      text += " (" + interval + ")";
    for (const auto& note : note_parts(estimate->note))
      text += fmt::format(" [{}]", add_distinct(notes_, note) + 1);
    return text;
  }

  [[nodiscard]] std::string notes() const {
    constexpr std::size_t most = 12;
    std::string text;
    for (std::size_t index = 0; index < std::min(notes_.size(), most); ++index) {
      text += fmt::format("[{}] {}\n", index + 1, printable(notes_[index]));
    }
    return notes_.size() > most ? text + "The other notes are in the CSV tables.\n" : text;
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

/// One figure for each system and cohort, with the more numerous of the two running down.
std::string terminal_grid(const ResultsView& view, Measure measure, TerminalCells& cells) {
  const auto cohorts = std::span(view.cohorts()).subspan(1);
  TerminalRows rows{{column_title(measure)}};
  rows[0].insert(rows[0].end(), cohorts.begin(), cohorts.end());
  for (const auto& system : view.systems()) {
    if (view.find(system, "all", measure) == nullptr) continue;
    auto& row = rows.emplace_back(1, system);
    for (const auto& cohort : cohorts) row.push_back(cells.cell(view.find(system, cohort, measure), measure));
  }
  if (cohorts.size() <= std::max<std::size_t>(rows.size() - 1, 3)) return terminal_table(rows, 1);
  TerminalRows turned(rows[0].size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) turned[column].push_back(row[column]);
  }
  return terminal_table(turned, 1);
}

/// A row for each system and cohort where there is room. Else the systems on all pairs, and then the most
/// telling figures by cohort, as far as there is room for those.
std::string terminal_systems(const ResultsView& view, TerminalCells& cells) {
  SummaryPlaces places;
  SummaryPlaces gaps;
  for (const auto& system : view.systems()) {
    for (const auto& cohort : view.cohorts()) {
      if (view.find(system, cohort, "counts", "mated") != nullptr) places.emplace_back(system, cohort);
    }
    for (const auto& grouping : view.results().groupings) gaps.emplace_back(system, grouping.name);
  }
  const bool brief = places.size() > most_summary_rows && view.cohorts().size() > 1;
  if (brief) std::erase_if(places, [](const auto& place) { return place.second != "all"; });
  auto text = terminal_metrics(view, places, cells);
  std::string grids;
  for (const auto measure : brief ? view.featured() : std::vector<Measure>()) {
    TerminalCells with_grid = cells;
    const auto longer = grids + terminal_grid(view, measure, with_grid);
    if (std::ranges::count(longer, '\n') > most_grid_lines) break;
    grids = longer, cells = with_grid;
  }
  text += grids + terminal_metrics(view, gaps, cells);
  return brief ? text + "metrics.csv has every figure for each system and cohort.\n\n" : text;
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

std::string terminal_designs(const Results& results, TerminalCells& cells) {
  const std::vector<std::string> outputs{"size",
                                         "printed_size",
                                         "simple_size",
                                         "bound",
                                         "sites",
                                         "subjects_per_site",
                                         "samples_per_subject",
                                         "cost",
                                         "pairs",
                                         "estimate",
                                         "standard_error",
                                         "within_bound",
                                         "predicted_fnmr",
                                         "predicted_fmr",
                                         "predicted_rate",
                                         "predicted_fnir",
                                         "predicted_fpir",
                                         "gallery"};
  TerminalRows totals{{"design"}};
  TerminalRows strata{{"design", "stratum", "size"}};
  for (const auto& output : outputs) {
    if (std::ranges::any_of(results.designs, [&](const DesignRow& row) { return row.output == output; }))
      totals[0].push_back(output);
  }
  for (const auto& row : results.designs) {
    const auto column = static_cast<std::size_t>(
        std::find(totals[0].begin() + 1, totals[0].end(), row.output) - totals[0].begin());
    if (row.stratum != "all") {
      if (row.output == "size") strata.push_back({row.design, row.stratum, cells.cell(&row.estimate)});
    } else if (column < totals[0].size()) {
      if (totals.size() == 1 || totals.back()[0] != row.design)
        totals.emplace_back(totals[0].size())[0] = row.design;
      totals.back()[column] = cells.cell(&row.estimate);
    }
  }
  return terminal_table(totals, 1) + (strata.size() > most_summary_rows
                                          ? "Each stratum's size is in designs.csv.\n\n"
                                          : terminal_table(strata, 2));
}

}  // namespace

std::string summary_table(const Results& results) {
  const ResultsView view(results);
  TerminalCells cells;
  std::string text = printable(results.title);
  if (results.simulated && text.find("simulated") == std::string::npos)
    text += text.empty() ? "Simulated data" : " (simulated data)";
  if (!text.empty()) text += "\n\n";

  text += terminal_systems(view, cells);
  text += terminal_comparisons(results, cells);
  text += terminal_designs(results, cells);
  if (results.replicates > 0 && !view.systems().empty()) {
    text += fmt::format("In brackets: {:g}% intervals.\n", 100 * results.level);
  }
  text += cells.notes();
  for (const auto& system : results.systems) {
    if (!system.failure.empty()) text += printable(system.name + " failed: " + system.failure) + '\n';
  }
  return text;
}

}  // namespace matchbench
