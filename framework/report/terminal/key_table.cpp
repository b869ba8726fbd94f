// Chooses the one table of the short summary from the shape of the study.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/results/cohort_key.hpp"
#include "matchbench/abi.h"
#include "report/terminal/terminal.hpp"
#include "report/wording/designs.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

constexpr std::size_t most_key_rows = 16;
constexpr std::size_t most_side_by_side = 3;

std::string key_cell(const Estimate* estimate, Measure measure) {
  if (estimate == nullptr) return "";
  auto interval = replaced(interval_text(*estimate, measure), "%", "");
  if (estimate->low >= 0) interval = replaced(interval, " to ", "–");
  return figure_text(*estimate, measure) + (interval.empty() ? "" : " (" + interval + ")");
}

/// The share of mated pairs that a metric accepts, for readers who look for a TAR.
Measure success_rate(const MetricInfo& metric) {
  return rate_of(metric, MB_OUTPUT_OF_MATED, OutputRole::success_rate);
}

std::string success_cell(const ResultsView& view, const std::string& system, const std::string& cohort,
                         Measure rate) {
  const Estimate* estimate = view.find(system, cohort, rate);
  return estimate == nullptr ? "" : figure_text(*estimate, rate);
}

void cut_rows(TerminalRows& rows) {
  if (rows.size() <= most_key_rows + 1) return;
  const std::size_t cut = rows.size() - most_key_rows;
  rows.resize(most_key_rows);
  auto& last = rows.emplace_back(rows[0].size(), "…");
  last[0] = fmt::format("{} more", cut);
}

/// Without cohorts: measures down the side, and a column for each of a few systems.
KeyTable measures_down(const ResultsView& view) {
  KeyTable table{.rows = {{""}}};
  const bool alone = view.systems().size() == 1;
  for (const auto& system : view.systems()) table.rows[0].push_back(view.title("systems", system));
  if (alone) table.rows[0].insert(table.rows[0].end(), {"", "", ""});
  for (const Measure measure : view.measures()) {
    if (is_fmr(measure) && (alone || !std::isnan(measure.metric->fmr))) continue;
    auto& row = table.rows.emplace_back(1, capitalised(measure_label(measure)));
    table.outputs.push_back(measure.output);
    for (const auto& system : view.systems())
      row.push_back(key_cell(view.find(system, "all", measure), measure));
    row.resize(table.rows[0].size());
    if (!alone || !is_fnmr(measure)) continue;
    const std::string& system = view.systems()[0];
    const std::array beside{success_rate(*measure.metric), fmr_of(*measure.metric),
                            threshold_output(*measure.metric)};
    for (std::size_t i = 0; i < beside.size(); ++i) {
      const Measure other = beside.at(i);
      if (other.metric == nullptr) continue;
      table.rows[0][2 + i] = column_label(other);
      table.outputs.push_back(other.output);
      row[2 + i] = other.output->role == OutputRole::threshold
                       ? threshold_text(view, system, "all", view.value(system, "all", other))
                       : success_cell(view, system, "all", other);
    }
  }
  return table;
}

/// `all`, and then whole groupings for as long as each system can have a row for each of their cohorts.
std::vector<std::string> shown_cohorts(const ResultsView& view) {
  std::vector<std::string> cohorts{"all"};
  for (const auto& grouping : view.results().groupings) {
    if (!is_charted(grouping)) continue;
    const bool only = view.systems().size() == 1 && cohorts.size() == 1;
    if (!only && view.systems().size() * (1 + cohorts.size() + grouping.cohorts.size()) > most_key_rows)
      break;
    cohorts.insert(cohorts.end(), grouping.cohorts.begin(), grouping.cohorts.end());
  }
  return cohorts;
}

/// Under each system's `all`, the FMR of its pairs within the cohorts of `grouping`, where that is another.
void add_pooled_rows(const ResultsView& view, const std::string& grouping,
                     const std::vector<Measure>& columns, TerminalRows& rows) {
  const auto fmr = std::ranges::find_if(columns, is_fmr);
  const std::size_t each = (rows.size() - 1) / view.systems().size();
  for (std::size_t i = view.systems().size(); fmr != columns.end() && i-- > 0;) {
    const std::string& system = view.systems()[i];
    const auto pooled = pooled_rate(view, system, grouping, *fmr);
    if (!pooled || pooled->estimate.value == view.value(system, "all", *fmr)) continue;
    std::vector<std::string> row{view.title("systems", system), "same " + grouping_label(grouping)};
    row.resize(rows[0].size());
    row[2 + static_cast<std::size_t>(fmr - columns.begin())] = key_cell(&pooled->estimate, *fmr);
    rows.insert(rows.begin() + static_cast<std::ptrdiff_t>(2 + i * each), row);
  }
}

/// The featured measures that some system has, without other thresholds for the FMR of `point`.
std::vector<Measure> columns_beside(const ResultsView& view, const MetricInfo& point) {
  std::vector<Measure> columns = view.featured();
  std::erase_if(columns, [&](Measure one) {
    const bool elsewhere = one.metric != &point && one.metric->fmr == point.fmr;
    return elsewhere || std::ranges::none_of(view.systems(), [&](const auto& system) {
             return view.find(system, "all", one) != nullptr;
           });
  });
  // Rates say most to a buyer, and the last columns may have no room.
  std::ranges::stable_partition(columns, [&](Measure one) { return one.metric == &point || is_rate(one); });
  return columns;
}

void drop_key(KeyTable& table, std::ptrdiff_t column) {
  for (auto& row : table.rows) row.erase(row.begin() + column);
  --table.keys;
}

/// A row for each system and cohort, and the featured measures for as far as they fit.
KeyTable places_down(const ResultsView& view, const std::vector<std::string>& cohorts) {
  const MetricInfo& point = *view.featured()[0].metric;
  std::vector<Measure> columns = columns_beside(view, point);
  const Measure accepted = is_fnmr(view.featured()[0]) ? success_rate(point) : Measure();
  if (accepted.metric != nullptr && !columns.empty()) columns.insert(columns.begin() + 1, accepted);
  KeyTable table{.title = threshold_label(point).empty()
                              ? ""
                              : capitalised(point.title) + ' ' + threshold_label(point) + ':',
                 .rows = {{"system", "cohort"}},
                 .keys = 2};
  for (const Measure one : columns)
    table.rows[0].push_back(one.metric == &point ? column_label(one) : measure_label(one));
  for (const auto& system : view.systems()) {
    for (const auto& cohort : cohorts) {
      auto& row = table.rows.emplace_back(std::vector{view.title("systems", system), cohort_label(cohort)});
      for (const Measure one : columns)
        row.push_back(one == accepted ? success_cell(view, system, cohort, one)
                                      : key_cell(view.find(system, cohort, one), one));
    }
  }
  if (cohorts.size() > 1)
    add_pooled_rows(view, CohortKey::parse(cohorts[1]).grouping().name(), columns, table.rows);
  if (cohorts.size() == 1 || view.systems().size() == 1) drop_key(table, cohorts.size() == 1 ? 1 : 0);
  for (const std::size_t column : fit_columns(table.rows, table.keys)) {
    if (column >= table.keys) table.outputs.push_back(columns[column - table.keys].output);
  }
  return table;
}

/// The measure that most systems have, with systems down the side and a few cohorts along the top.
KeyTable cohorts_across(const ResultsView& view, const GroupingInfo& grouping) {
  const Measure measure = std::ranges::max(view.featured(), {}, [&](Measure one) {
    return std::ranges::count_if(
        view.systems(), [&](const auto& system) { return view.find(system, "all", one) != nullptr; });
  });
  KeyTable table{
      .title = capitalised(measure_label(measure)) + ':', .rows = {{"system"}}, .outputs = {measure.output}};
  for (const auto& cohort : grouping.cohorts) table.rows[0].push_back(cohort_label(cohort));
  for (const auto& system : fusions_first(view)) {
    auto& row = table.rows.emplace_back(1, view.title("systems", system));
    for (const auto& cohort : grouping.cohorts)
      row.push_back(key_cell(view.find(system, cohort, measure), measure));
  }
  return table;
}

KeyTable systems_table(const ResultsView& view) {
  if (view.cohorts().size() == 1 && view.systems().size() <= most_side_by_side) return measures_down(view);
  const auto cohorts = shown_cohorts(view);
  const auto& groupings = view.results().groupings;
  const auto first = std::ranges::find_if(groupings, is_charted);
  if (cohorts.size() == 1 && first != groupings.end() && first->cohorts.size() <= most_side_by_side)
    return cohorts_across(view, *first);
  return places_down(view, cohorts);
}

KeyTable designs_table(const std::vector<DesignView>& designs) {
  const auto columns = headline_outputs(designs);
  KeyTable table{.rows = {{"design"}}};
  for (const auto* column : columns) table.rows[0].push_back(column->label);
  for (const DesignView& design : designs) {
    auto& row = table.rows.emplace_back(1, design.title);
    for (const auto* column : columns)
      row.push_back(design.has(column->name) ? design.text(column->name, design.total(column->name).value)
                                             : "");
  }
  return table;
}

}  // namespace

KeyTable key_table(const ResultsView& view) {
  const auto designs = design_views(view);
  const bool no_figures = view.systems().empty() || view.featured().empty();
  KeyTable table =
      no_figures || designs.size() > most_side_by_side ? designs_table(designs) : systems_table(view);
  // Rank 1 may be a metric of its own and the start of a CMC.
  table.rows.erase(std::ranges::unique(table.rows).begin(), table.rows.end());
  cut_rows(table.rows);
  fit_columns(table.rows, table.keys);
  return table;
}

}  // namespace matchbench
