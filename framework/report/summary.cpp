// The summary that a run prints in the terminal.
#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "report/output.hpp"
#include "report/view.hpp"
#include "report/wording.hpp"

namespace matchbench {
namespace {

constexpr std::size_t terminal_width = 110;
constexpr std::size_t most_summary_rows = 48;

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

std::string terminal_metrics(const ResultsView& view, const SummaryPlaces& places, TerminalCells& cells) {
  TerminalRows rows{{"system", "cohort"}};
  for (const auto& [system, cohort] : places) rows.push_back({system, cohort});
  const auto add_column = [&](const std::string& title, const std::string& metric,
                              const std::string& output) {
    const auto find = [&](const auto& place) { return view.find(place.first, place.second, metric, output); };
    if (std::ranges::none_of(places, find)) return;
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
  for (const auto [metric, output] : view.measures()) {
    const auto title = metric->name == output->name ? metric->name : metric->name + '.' + output->name;
    add_column(title, metric->name, output->name);
  }
  return terminal_table(rows, 2);
}

/// Every cohort where there is room; else only the fusions' cohorts; else none.
std::string terminal_systems(const ResultsView& view, TerminalCells& cells) {
  SummaryPlaces places;
  SummaryPlaces gaps;
  int brevity = 0;
  for (; brevity == 0 || (places.size() > most_summary_rows && brevity < 3); ++brevity) {
    places.clear(), gaps.clear();
    for (const auto& name : view.systems()) {
      const auto& system = system_info(view, name);
      const bool whole = brevity == 0 || (brevity == 1 && system.kind == "fusion");
      for (const auto& cohort : std::span(view.cohorts()).first(whole ? view.cohorts().size() : 1)) {
        if (view.find(system.name, cohort, "counts", "mated") != nullptr)
          places.emplace_back(system.name, cohort);
      }
      for (const auto& grouping : view.results().groupings) {
        if (whole) gaps.emplace_back(system.name, grouping.name);
      }
    }
  }
  auto text = terminal_metrics(view, places, cells);
  text += terminal_metrics(view, gaps, cells);
  return brevity > 1 && view.cohorts().size() > 1
             ? text + "metrics.csv has every system's figures for each cohort.\n\n"
             : text;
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
