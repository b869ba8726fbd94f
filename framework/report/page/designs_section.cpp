// Sampling designs: their tables and charts.
#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "report/page/charts.hpp"
#include "report/page/page.hpp"
#include "report/wording/designs.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

constexpr std::size_t most_bars = 60;
constexpr std::size_t most_open_designs = 3;

Chart allocation_chart(const DesignView& design, ChartList& charts) {
  Chart chart{.name = "allocation-" + design.info->name,
              .title = "Allocation: " + design.title,
              .kind = "allocation",
              .x = {.label = "Sample size", .low = 0}};
  for (const auto& [stratum, output, estimate] : design.rows) {
    if (output != "size" || stratum == "all") continue;
    const auto place = static_cast<double>(chart.y.categories.size());
    chart.y.categories.push_back(cohort_label(stratum));
    chart.traces.push_back({.name = stratum,
                            .mark = Mark::bars,
                            .pen = charts.cohort_pen(stratum),
                            .points = {{estimate->value, place}},
                            .in_key = false});
  }
  if (chart.traces.size() < 2 || chart.traces.size() > most_bars) chart.traces.clear();
  return chart;
}

Chart described_chart(const DesignView& design, const DesignChartInfo& info, const Dataset& table) {
  Chart chart{.name = info.name + '-' + design.info->name,
              .title = info.title + ": " + design.title,
              .kind = info.name,
              .x = described_axis(info.x),
              .y = described_axis(info.y)};
  for (std::size_t line = 0; line < std::min(info.columns.size(), info.labels.size()); ++line) {
    // The first line is the design's own, and any other is there to compare it with.
    const bool own = line == 0;
    chart.traces.push_back({.name = info.labels[line],
                            .pen = own ? nth_pen(0) : Pen(),
                            .points = dataset_points(table, {info.x_column, info.columns[line]}),
                            .dashed = !own,
                            .in_key = info.columns.size() > 1});
  }
  fit_log_axes(chart);
  return chart;
}

Chart label_error_chart(const DesignView& design, const Dataset& errors, ChartList& charts) {
  Chart chart{.name = "label-errors-" + design.info->name,
              .title = "Wrong labels: " + design.title,
              .kind = "label_errors",
              .x = {"Share of subjects given a wrong label at random", Scale::linear, true},
              .y = {"Rate seen under each label", Scale::linear, true}};
  const auto points = dataset_points(errors, {"swapped", "value", "low", "high"});
  for (std::size_t row = 0; row < points.size(); ++row)
    charts.cohort_trace(chart, text_at(errors, "cohort", row), Mark::joined).points.push_back(points[row]);
  return chart;
}

Html design_cell(const DesignView& design, const std::string& output, const Estimate& estimate,
                 HtmlTable& table) {
  return figure_cell(design.text(output, estimate.value), design.interval(output, estimate), estimate.note,
                     table);
}

/// Places with an output in common share a table: strata, candidate attributes, and so on.
std::vector<LongRows> in_tables(const LongRows& rows) {
  std::map<std::string, std::vector<std::string>> outputs_of_place;
  for (const LongRow& row : rows) outputs_of_place[row.place].push_back(row.output);
  std::map<std::string, std::size_t> table_of_output;
  std::vector<LongRows> tables;
  for (const LongRow& row : rows) {
    if (row.place == "all") continue;
    const auto& outputs = outputs_of_place[row.place];
    const auto known =
        std::ranges::find_if(outputs, [&](const auto& name) { return table_of_output.contains(name); });
    const std::size_t table = known == outputs.end() ? tables.size() : table_of_output[*known];
    table_of_output.emplace(row.output, table);
    tables.resize(std::max(tables.size(), table + 1));
    tables[table].push_back(row);
  }
  return tables;
}

Html design_tables(const DesignView& design) {
  HtmlTable totals(design.title);
  for (const auto& [place, output, estimate] : design.rows) {
    if (place != "all") continue;
    totals.add_row(capitalised(design.output(output).label));
    totals.set("Value",
               design_cell(design, output, {estimate->value, estimate->low, estimate->high}, totals));
    totals.set("Note", prose(estimate->note), true);
  }
  auto panel = totals.markup();
  for (const auto& rows : in_tables(design.rows)) {
    panel += long_rows_table("", rows, [&](const LongRow& row, HtmlTable& table) {
      table.set(capitalised(design.output(row.output).label),
                design_cell(design, row.output, *row.estimate, table));
    });
  }
  return panel;
}

/// Its charts, and as tables those of its datasets that no chart shows.
Html design_datasets(const ResultsView& view, const DesignView& design, ChartList& charts) {
  std::vector<Chart> list{allocation_chart(design, charts)};
  Html tables;
  for (const Dataset& dataset : view.results().datasets) {
    if (property(dataset.keys, "design") != design.info->name) continue;
    const auto drawn = list.size();
    if (dataset.kind == "label_errors") extend(list, in_panels(label_error_chart(design, dataset, charts)));
    for (const DesignChartInfo& info : design.info->charts) {
      if (info.table == dataset.kind) list.push_back(described_chart(design, info, dataset));
    }
    if (list.size() == drawn)
      tables += folded(capitalised(output_label(dataset.kind)), dataset_table("", {&dataset}, dataset.keys));
  }
  for (auto& chart : list) chart.from_scores = design.has("pilot_subjects");
  return charts.add("", "", std::move(list)) += tables;
}

}  // namespace

Html designs_section(const ResultsView& view, ChartList& charts) {
  const auto designs = design_views(view);
  const auto columns = headline_outputs(designs);
  HtmlTable overview("Design");
  Html panels;
  for (const auto& design : designs) {
    overview.add_row(design.title);
    for (const auto* column : columns) {
      if (design.has(column->name))
        overview.set(capitalised(column->label),
                     design_cell(design, column->name, design.total(column->name), overview));
    }
    const Caption caption = view.caption("designs", design.info->name);
    Html panel = around(caption.description, "<p class=explain>{}</p>\n");
    if (!design.info->aim.empty())
      panel += html("<p class=explain>The aim is to {}.</p>\n", design.info->aim);
    panel += design_datasets(view, design, charts);
    panels += folded(
        html("{}{}", design.title, caption.title.empty() ? Html() : html(" <code>{}</code>", caption.name)),
        panel += design_tables(design),
        designs.size() <= most_open_designs || &design == &*std::ranges::min_element(designs, {}, plan_rank));
  }
  return html("{}{}", designs.size() > 1 ? overview.markup() : Html(), panels);
}

}  // namespace matchbench
