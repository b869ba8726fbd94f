// The summary that a run prints in the terminal.
#include <fmt/core.h>

#include <algorithm>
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
      row[column] = printable(row[column], 40);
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
    for (const auto& row : rows) {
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
    if (!estimate->note.empty()) text += fmt::format(" [{}]", add_distinct(notes_, estimate->note) + 1);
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

std::string terminal_metrics(const ResultsView& view, const std::vector<std::string>& cohorts,
                             bool with_counts, TerminalCells& cells) {
  TerminalRows rows{{"system", "cohort"}};
  std::vector<std::pair<std::string, std::string>> places;
  for (const auto& system : view.systems()) {
    for (const auto& cohort : cohorts) {
      const auto has_row = [&](Measure measure) { return view.find(system, cohort, measure) != nullptr; };
      if (std::ranges::none_of(view.measures(), has_row) &&
          view.find(system, cohort, "counts", "mated") == nullptr) {
        continue;
      }
      rows.push_back({places.empty() || places.back().first != system ? system : "", cohort});
      places.emplace_back(system, cohort);
    }
  }
  const auto add_column = [&](const std::string& title, const std::string& metric,
                              const std::string& output) {
    const auto find = [&](const auto& place) { return view.find(place.first, place.second, metric, output); };
    if (std::ranges::none_of(places, find)) return;
    rows[0].push_back(title);
    for (std::size_t row = 0; row < places.size(); ++row) {
      rows[row + 1].push_back(cells.cell(find(places[row]), view.measure(metric, output)));
    }
  };
  if (with_counts) {
    add_column("mated", "counts", "mated"), add_column("non-mated", "counts", "non_mated");
    for (const auto* output : {"failed_mated", "failed_non_mated"}) {
      const auto any = [&](const auto& system) { return view.value(system, "all", "counts", output) > 0; };
      if (std::ranges::any_of(view.systems(), any)) add_column(output, "counts", output);
    }
  }
  for (const auto [metric, output] : view.measures()) {
    const auto title = metric->name == output->name ? metric->name : metric->name + '.' + output->name;
    add_column(title, metric->name, output->name);
  }
  return terminal_table(rows, 2);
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
      rows.back()[2] = (row.output == "difference" ? "" : row.output + " ") + cells.cell(&row.estimate);
    }
  }
  return terminal_table(rows, 2);
}

std::string terminal_designs(const Results& results, TerminalCells& cells) {
  TerminalRows totals{{"design", "output", "value"}};
  TerminalRows strata{{"design", "stratum", "size"}};
  std::array<std::string, 2> last;
  for (const auto& row : results.designs) {
    const bool total = row.stratum == "all";
    if (!total && row.output != "size") continue;
    const bool repeated = std::exchange(last.at(total ? 0 : 1), row.design) == row.design;
    (total ? totals : strata)
        .push_back({repeated ? "" : row.design, total ? row.output : row.stratum, cells.cell(&row.estimate)});
  }
  return terminal_table(totals, 2) + (strata.size() > most_summary_rows
                                          ? "Each stratum's size is in designs.csv.\n\n"
                                          : terminal_table(strata, 2));
}

}  // namespace

std::string summary_table(const Results& results) {
  const ResultsView view(results);
  TerminalCells cells;
  std::string text = printable(results.title);
  if (results.simulated) text += text.empty() ? "Simulated data" : " (simulated data)";
  if (!text.empty()) text += "\n\n";

  const bool brief =
      view.systems().size() * view.cohorts().size() > most_summary_rows && view.cohorts().size() > 1;
  text += terminal_metrics(view, brief ? std::vector<std::string>{"all"} : view.cohorts(), true, cells);
  if (brief) {
    text +=
        fmt::format("The figures for each of {} cohorts are in metrics.csv.\n\n", view.cohorts().size() - 1);
  } else {
    std::vector<std::string> gaps;
    for (const auto& grouping : results.groupings) gaps.push_back(grouping.name);
    text += terminal_metrics(view, gaps, false, cells);
  }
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
