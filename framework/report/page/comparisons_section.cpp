// An experiment's declared comparisons: their charts and tables.
#include <algorithm>
#include <cmath>

#include "comparisons/compared.hpp"
#include "report/page/charts.hpp"
#include "report/page/page.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// What one comparison compares, with its rows and in the page's words.
struct ComparisonView : ComparisonSpec {
  ComparisonView(const ResultsView& view, const ComparisonSpec& spec)
      : ComparisonSpec(spec),
        title(view.title("comparisons", name)),
        measure(view.measure(value.metric, value.output)) {
    for (const auto& row : view.results().comparisons) {
      if (row.comparison == name) rows.push_back({row.term, row.output, &row.estimate});
    }
    if (measure.metric == nullptr) return;
    what = measure_label(measure);
    const Measure of_raters = view.measure(rater_value.metric, rater_value.output);
    if (of_raters.metric != nullptr && of_raters != measure)
      what += " (" + measure_label(of_raters) + " for raters)";
  }

  std::string title, what = "the figure";
  Measure measure;
  LongRows rows;
};

/// Estimates with cohorts along the bottom and a line for each value of `column`.
Chart interaction_chart(const ResultsView& view, const ComparisonView& one, const Dataset& plot,
                        ChartList& charts) {
  Chart chart{.name = "interaction-" + one.name,
              .title = one.title,
              .kind = "interaction",
              .y = measure_axis(one.measure)};
  std::vector<std::string> systems;
  // In one order in every chart, whichever way round its comparison names them.
  for (const auto& cohort : text_column(plot, "cohort"))
    add_distinct(chart.x.categories, cohort_label(cohort));
  std::ranges::sort(chart.x.categories);
  for (std::size_t row = 0; row < dataset_rows(plot); ++row) {
    const auto system = text_at(plot, "system", row);
    const auto cohort = text_at(plot, "cohort", row);
    if (add_distinct(systems, system) == chart.traces.size()) {
      const bool raters = std::ranges::count(one.systems, system) == 0;
      chart.traces.push_back({.name = raters ? term_label(system) : view.title("systems", system),
                              .mark = Mark::joined,
                              .pen = raters ? nth_pen(systems.size() - 1) : charts.system_pen(system)});
    }
    chart.x.label = capitalised(grouping_label(cohort));
    const auto [value, low, high, note, sided] = estimate_at(plot, "value", row);
    chart.traces[add_distinct(systems, system)].points.push_back(
        {static_cast<double>(add_distinct(chart.x.categories, cohort_label(cohort))), value, low, high});
  }
  return chart;
}

Chart humans_chart(const ResultsView& view, const ComparisonView& one, const Dataset& plot,
                   ChartList& charts) {
  Chart chart{.name = "humans-" + one.name,
              .title = one.title,
              .kind = "humans",
              .x = {.label = capitalised(one.what), .percent = is_rate(one.measure)}};
  for (std::size_t row = 0; row < dataset_rows(plot); ++row) {
    const auto [value, low, high, note, sided] = estimate_at(plot, "value", row);
    const auto place =
        add_distinct(chart.y.categories, term_label(view.title("systems", text_at(plot, "who", row))));
    charts.cohort_trace(chart, text_at(plot, "cohort", row), Mark::dots)
        .points.push_back({value, static_cast<double>(place), low, high});
  }
  return chart;
}

/// Every system of a test of origins, on both cohorts.
Chart origins_chart(const ResultsView& view, const ComparisonView& one, ChartList& charts) {
  Chart chart{
      .name = "origins-" + one.name, .title = one.title, .kind = "origins", .x = measure_axis(one.measure)};
  for (const auto& system : one.systems) chart.y.categories.push_back(view.title("systems", system));
  for (const std::string& cohort : names_of(one.cohorts)) {
    Trace& trace = charts.cohort_trace(chart, cohort, Mark::dots);
    for (std::size_t row = 0; row < one.systems.size(); ++row) {
      const Estimate* estimate = view.find(one.systems[row], cohort, one.measure);
      if (estimate != nullptr && estimate->sided == Sided::both)
        trace.points.push_back({estimate->value, static_cast<double>(row), estimate->low, estimate->high});
    }
  }
  return chart;
}

void set_test_cell(const LongRow& row, Measure measure, HtmlTable& table) {
  const auto& [term, output, estimate] = row;
  const bool p = output == "p" || output == "p_holm" || output == "welch_p";
  const bool points = is_rate(measure) && (output == "difference" || output == "standard_error" ||
                                           output == "range" || output.ends_with("adjusted"));
  const auto text = [&](double value) { return number_text(points ? 100 * value : value, points ? 3 : 4); };
  std::string shown = p ? p_value_text(estimate->value) : text(estimate->value);
  if (output == "crossover" && !std::isnan(estimate->value))
    shown = estimate->value == 1 ? "yes" : "not shown";
  const std::string label = output.starts_with("p_") || output.starts_with("df") || output == "p"
                                ? output_label(output)
                                : capitalised(output_label(output));
  const std::string interval =
      std::isnan(estimate->low + estimate->high) ? "" : text(estimate->low) + " to " + text(estimate->high);
  table.set(points ? label + " (points)" : label, figure_cell(shown, interval, estimate->note, table));
}

Html test_table(const ResultsView& view, const ComparisonView& one) {
  const auto title = [&](std::size_t index) { return view.title("systems", one.systems.at(index)); };
  const bool subtracted = one.kind == ComparisonKind::difference || one.kind == ComparisonKind::interaction;
  const std::string corner = one.systems.size() == 1 ? title(0)
                             : subtracted            ? title(0) + " minus " + title(1)
                                                     : "";
  const Caption caption = view.caption("comparisons", one.name);
  LongRows rows = one.rows;
  for (LongRow& row : rows) {
    row.place = row.place == "between"  ? "between groups of raters"
                : row.place == "within" ? "between cohorts of pairs"
                                        : view.title("systems", row.place);
  }
  const Html table = long_rows_table(
      corner, rows, [&](const LongRow& row, HtmlTable& cells) { set_test_cell(row, one.measure, cells); });
  return folded(html("{}{} <code>{}</code>", around(caption.title, "{} "), capitalised(one.what), one.name),
                around(caption.description, "<p class=explain>{}</p>\n") += table, true);
}

}  // namespace

Html comparisons_section(const ResultsView& view, ChartList& charts) {
  Html tables;
  std::vector<Chart> interactions;
  std::vector<Chart> dots;
  bool with_humans = false;
  for (const ComparisonSpec& spec : recorded_comparisons(view.results())) {
    const ComparisonView one(view, spec);
    tables += test_table(view, one);
    for (const auto* plot : view.datasets("interaction", {{"comparison", one.name}}))
      interactions.push_back(interaction_chart(view, one, *plot, charts));
    for (const auto* plot : view.datasets("humans", {{"comparison", one.name}})) {
      with_humans |= std::ranges::count(text_column(*plot, "kind"), "human") > 0;
      dots.push_back(humans_chart(view, one, *plot, charts));
    }
    if (one.kind == ComparisonKind::permutation) dots.push_back(origins_chart(view, one, charts));
  }
  auto section =
      charts.add("Interactions",
                 "Lines that are not parallel mean that the gap depends on the cohort. Bars are intervals.",
                 std::move(interactions));
  section +=
      charts.add(with_humans ? "Humans beside algorithms" : "Each system on each cohort",
                 "Points that lie close together in a row mean steady performance. Bars are intervals.",
                 std::move(dots));
  return section += around(
             tables, "<h3>Tests</h3>\n<p class=explain>{}</p>\n{}",
             "Holm's p allows for all the tests here. A large p does not show that there is no difference.");
}

}  // namespace matchbench
