// Sampling designs: findings, tables and figures.
#include <algorithm>
#include <cmath>
#include <utility>

#include "report/page/findings.hpp"
#include "report/page/page.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

constexpr std::size_t most_bars = 60;
constexpr std::size_t most_open_designs = 3;

struct DesignView {
  std::string name;
  LongRows rows;

  [[nodiscard]] Estimate total(const std::string& output) const { return long_estimate(rows, "all", output); }
  [[nodiscard]] bool has(const std::string& output) const { return !std::isnan(total(output).value); }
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

std::string estimate_text(const Estimate& estimate, bool rate) {
  const auto text = [&](double value) { return rate ? percent_text(value) : number_text(value); };
  if (std::isnan(estimate.low)) return text(estimate.value);
  return fmt::format("{} (interval {} to {})", text(estimate.value), text(estimate.low), text(estimate.high));
}

Html plan_finding(const DesignView& design) {
  std::string aim;
  if (const double bound = design.total("bound").value; bound > 0) {
    const bool rate = design.has("assumed_rate");
    aim = fmt::format(" to estimate the {} to within ±{}", rate ? "rate" : "mean",
                      number_text(rate ? 100 * bound : bound, 3));
    if (rate) aim += " percentage points";
  }
  std::string detail;
  for (const auto* output : {"size", "bound"}) {
    if (const auto note = design.total(output).note; !note.empty()) detail += capitalised(note) + ". ";
  }
  if (design.has("simple_size")) {
    detail +=
        fmt::format("A simple random sample would take {}. ", number_text(design.total("simple_size").value));
  }
  if (const auto held = design.total("within_bound"); !std::isnan(held.value)) {
    detail += fmt::format("The bound held in {} {}.", percent_text(held.value), held.note);
  }
  return finding("Plan",
                 html("The design <b>{}</b> takes a sample of <b>{}</b>{}.", design.name,
                      number_text(design.total("size").value), aim),
                 prose(detail));
}

/// One finding for more plans than anyone would read one by one.
Html many_plans_finding(const std::vector<DesignView>& plans) {
  const auto spread = [&](const char* output, const char* sentence) {
    auto having = plans;
    std::erase_if(having, [&](const DesignView& plan) { return !plan.has(output); });
    if (having.empty()) return Html();
    const auto [least, most] =
        std::ranges::minmax(having, {}, [&](const DesignView& plan) { return plan.total(output).value; });
    const auto end = [&](const DesignView& plan) {
      return html("<b>{}</b> ({})", percent_text(plan.total(output).value), plan.name);
    };
    return html(sentence, having.size() == 1 ? end(least) : html("from {} to {}", end(least), end(most)));
  };
  return finding(
      "Plans",
      html("The {} designs' sample sizes are under Sampling.{}", std::to_string(plans.size()),
           spread("saving", " Against a simple random sample for the same bound, the saving is {}.")),
      spread("within_bound", "In repeated draws, the share of estimates within the planned bound was {}."));
}

Chart allocation_figure(const DesignView& design, FigureList& figures) {
  Chart figure{.name = "allocation-" + design.name,
               .title = "Allocation: " + design.name,
               .x = {.label = "Sample size", .low = 0}};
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
  const Axis bound{"Error bound", Scale::log, design.has("assumed_rate")};
  Chart size{.name = "size-" + design.name,
             .title = "Size: " + design.name,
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
               .title = "Saving: " + design.name,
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
               .title = "Wrong labels: " + design,
               .x = {"Share of subjects given a wrong label at random", Scale::linear, true},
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

Html design_tables(const DesignView& design) {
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
  return panel;
}

Html design_charts(const ResultsView& view, const DesignView& design, FigureList& figures) {
  std::vector<Chart> charts;
  for (const auto* sizes : view.datasets("size_by_bound", {{"design", design.name}}))
    charts = bound_figures(design, *sizes);
  charts.push_back(allocation_figure(design, figures));
  for (const auto* errors : view.datasets("label_errors", {{"design", design.name}})) {
    std::ranges::move(in_panels(label_error_figure(*errors, figures)), std::back_inserter(charts));
  }
  for (auto& chart : charts) chart.from_scores = design.has("pilot_subjects");
  return figures.add("", "", std::move(charts));
}

}  // namespace

Html design_findings(const ResultsView& view) {
  const auto designs = design_views(view);
  auto plans = designs;
  std::erase_if(plans, [](const DesignView& design) { return !design.has("size"); });
  const bool many = plans.size() > most_open_designs;
  Html items = many ? many_plans_finding(plans) : Html();
  for (const auto& design : designs) {
    if (!many && design.has("size")) items += plan_finding(design);
    if (design.has("estimate") && !(many && design.has("drawn"))) {
      items += finding("Estimate",
                       html("The sample of <b>{}</b> gives an estimate of {}.", design.name,
                            estimate_text(design.total("estimate"), false)),
                       prose(design.total("estimate").note));
    }
    std::vector<std::string> predictions;
    for (const auto& [stratum, output, estimate] : design.rows) {
      if (!output.starts_with("predicted_") || output == "predicted_tmr" || std::isnan(estimate->value))
        continue;
      predictions.push_back(fmt::format("the {} is {}{}", output_label(output),
                                        estimate_text(*estimate, true),
                                        estimate->note.empty() ? "" : ", " + estimate->note));
    }
    if (!predictions.empty())
      items += finding("Prediction",
                       html("For the mix of people in <b>{}</b>, {}.", design.name, listed(predictions)));
  }
  return items;
}

Html designs_section(const ResultsView& view, FigureList& figures) {
  const auto designs = design_views(view);
  HtmlTable overview("Design");
  Html panels;
  bool one_is_open = false;
  for (const auto& design : designs) {
    overview.add_row(design.name);
    for (const std::string output : {"size", "printed_size", "simple_size", "bound", "cost", "estimate"}) {
      const auto total = design.total(output);
      if (!std::isnan(total.value))
        overview.set(capitalised(output_label(output)), estimate_cell(total, overview));
    }
    const bool open =
        designs.size() <= most_open_designs || (design.has("saving") && !std::exchange(one_is_open, true));
    auto panel = design_charts(view, design, figures);
    panels += folded(design.name, panel += design_tables(design), open);
  }
  return html("{}{}", designs.size() > 1 ? overview.markup() : Html(), panels);
}

}  // namespace matchbench
