// Sampling designs: findings, tables and figures.
#include <algorithm>
#include <cmath>

#include "report/findings.hpp"
#include "report/page.hpp"
#include "report/wording.hpp"

namespace matchbench {
namespace {

constexpr std::size_t most_bars = 60;

struct DesignView {
  std::string name;
  LongRows rows;

  [[nodiscard]] Estimate total(const std::string& output) const { return long_estimate(rows, "all", output); }
};

std::vector<DesignView> design_views(const ResultsView& view) {
  std::vector<std::string> names;
  std::vector<DesignView> designs;
  for (const auto& row : view.results().designs) {
    const auto place = add_distinct(names, row.design);
    if (place == designs.size()) designs.push_back({row.design});
    designs[place].rows.push_back({row.stratum, row.output, &row.estimate});
  }
  return designs;
}

Html plan_finding(const DesignView& design) {
  const double bound = design.total("bound").value;
  const bool rate = !std::isnan(design.total("assumed_rate").value);
  const auto aim = std::isnan(bound) ? ""
                                     : fmt::format(" to estimate the {} to within {}", rate ? "rate" : "mean",
                                                   rate ? number_text(100 * bound, 3) + " percentage points"
                                                        : number_text(bound, 3));
  std::string detail;
  if (const double simple = design.total("simple_size").value; !std::isnan(simple)) {
    detail += fmt::format("A simple random sample would take {}. ", number_text(simple));
  }
  if (const auto held = design.total("within_bound"); !std::isnan(held.value)) {
    detail += fmt::format("The bound held in {} {}.", percent_text(held.value), held.note);
  }
  return finding("Plan",
                 html("<b>{}</b> takes a sample of <b>{}</b>{}.", design.name,
                      number_text(design.total("size").value), aim),
                 detail);
}

Chart allocation_figure(const DesignView& design, FigureList& figures) {
  Chart figure{
      .name = "allocation-" + design.name, .title = design.name, .x = {.label = "Sample size", .low = 0}};
  for (const auto& [stratum, output, estimate] : design.rows) {
    if (output != "size" || stratum == "all") continue;
    const auto place = static_cast<double>(figure.y.categories.size());
    figure.y.categories.push_back(cohort_label(stratum));
    figure.traces.push_back({.name = stratum,
                             .mark = Mark::bars,
                             .pen = figures.cohort_pen(stratum),
                             .points = {{estimate->value, place}},
                             .in_key = false});
  }
  if (figure.traces.size() < 2 || figure.traces.size() > most_bars) figure.traces.clear();
  return figure;
}

/// Size against bound and, unless the design is itself a simple random sample, its saving.
std::vector<Chart> bound_figures(const DesignView& design, const Dataset& sizes) {
  const Axis bound{"Error bound", Scale::log, !std::isnan(design.total("assumed_rate").value)};
  Chart size{.name = "size-" + design.name,
             .title = design.name + ": size",
             .x = bound,
             .y = {"Sample size", Scale::log}};
  size.traces.push_back(
      {.name = design.name, .pen = nth_pen(0), .points = dataset_points(sizes, {"bound", "size"})});
  const auto bounds = number_column(sizes, "bound");
  if (bounds.size() < 2) return {};
  size.x.low = std::ranges::min(bounds), size.x.high = std::ranges::max(bounds);
  std::vector<double> shown;
  for (const auto* column : {"size", "simple_size"})
    std::ranges::copy(number_column(sizes, column), std::back_inserter(shown));
  fit_axis(size.y, shown);
  const auto savings = number_column(sizes, "saving");
  if (std::ranges::all_of(savings, [](double saving) { return saving == 0; })) return {size};
  size.traces.push_back(
      {.name = "simple random", .points = dataset_points(sizes, {"bound", "simple_size"}), .dashed = true});
  Chart saving{.name = "saving-" + design.name,
               .title = design.name + ": saving",
               .x = size.x,
               .y = {"Saving against simple random", Scale::linear, true}};
  if (std::ranges::min(savings) >= 0) saving.y.low = 0;
  if (std::ranges::max(savings) <= 0) saving.y.high = 0;
  saving.traces.push_back({.name = design.name,
                           .pen = nth_pen(0),
                           .points = dataset_points(sizes, {"bound", "saving"}),
                           .in_key = false});
  return {size, saving};
}

Chart label_error_figure(const Dataset& errors, FigureList& figures) {
  const auto design = property(errors.keys, "design");
  Chart figure{.name = "label-errors-" + design,
               .title = design,
               .x = {"Share of labels swapped", Scale::linear, true},
               .y = {"Rate seen under each label", Scale::linear, true}};
  std::vector<std::string> cohorts;
  const auto points = dataset_points(errors, {"swapped", "value", "low", "high"});
  for (std::size_t row = 0; row < points.size(); ++row) {
    const auto cohort = text_at(errors, "cohort", row);
    if (add_distinct(cohorts, cohort) == figure.traces.size()) {
      figure.traces.push_back(
          {.name = cohort_label(cohort), .mark = Mark::joined, .pen = figures.cohort_pen(cohort)});
    }
    figure.traces[add_distinct(cohorts, cohort)].points.push_back(points[row]);
  }
  return figure;
}

Html design_panel(const ResultsView& view, const DesignView& design, FigureList& figures) {
  HtmlTable totals("");
  // Rows with the same outputs share a table: strata, candidate attributes, and so on.
  std::vector<std::string> places;
  std::map<std::string, std::string> first_output;
  std::vector<std::string> shapes;
  std::vector<LongRows> tables;
  for (const auto& row : design.rows) {
    if (row.place == "all") {
      totals.add_row(capitalised(output_label(row.output)));
      totals.set("Value", html("<b>{}</b>{}", number_text(row.estimate->value),
                               around(interval_text(*row.estimate), "<small>{}</small>")));
      totals.set("Note", prose(row.estimate->note), true);
      continue;
    }
    const auto shape = add_distinct(shapes, first_output.emplace(row.place, row.output).first->second);
    tables.resize(shapes.size());
    tables[shape].push_back(row);
  }
  auto panel = totals.markup();
  for (const auto& rows : tables) panel += long_rows_table(rows);

  std::vector<Chart> plans{allocation_figure(design, figures)};
  for (const auto* sizes : view.datasets("size_by_bound", {{"design", design.name}})) {
    std::ranges::move(bound_figures(design, *sizes), std::back_inserter(plans));
  }
  panel += figures.add("", "", std::move(plans));
  for (const auto* errors : view.datasets("label_errors", {{"design", design.name}})) {
    panel += figures.add("Wrong labels",
                         "Swapping subjects' labels at random pulls the cohorts' rates together. Bars hold "
                         "the middle of the draws.",
                         in_panels(label_error_figure(*errors, figures)));
  }
  return panel;
}

}  // namespace

Html design_findings(const ResultsView& view) {
  Html items;
  for (const auto& design : design_views(view)) {
    if (!std::isnan(design.total("size").value)) items += plan_finding(design);
    for (const auto& [stratum, output, estimate] : design.rows) {
      const bool predicted = output.starts_with("predicted_") && output != "predicted_tmr";
      if (stratum != "all" || std::isnan(estimate->value) || (output != "estimate" && !predicted)) continue;
      const auto text = [&](double value) { return predicted ? percent_text(value) : number_text(value); };
      const auto interval =
          std::isnan(estimate->low)
              ? ""
              : fmt::format(" (interval {} to {})", text(estimate->low), text(estimate->high));
      items += finding(
          predicted ? "Prediction" : "Estimate",
          html("For <b>{}</b>, the {} is <b>{}</b>{}.", design.name,
               predicted ? output_label(output) : "sample's estimate", text(estimate->value), interval),
          prose(estimate->note));
    }
  }
  return items;
}

Html designs_section(const ResultsView& view, FigureList& figures) {
  const auto designs = design_views(view);
  HtmlTable overview("Design");
  Html panels;
  for (const auto& design : designs) {
    overview.add_row(design.name);
    for (const std::string output : {"size", "printed_size", "simple_size", "bound", "cost", "estimate"}) {
      const auto total = design.total(output);
      if (!std::isnan(total.value))
        overview.set(capitalised(output_label(output)), estimate_cell(total, overview));
    }
    panels += folded(design.name, design_panel(view, design, figures), designs.size() <= 3);
  }
  return html("{}{}", designs.size() > 1 ? overview.markup() : Html(), panels);
}

}  // namespace matchbench
