// An experiment's declared comparisons: their charts and tables.
#include <algorithm>
#include <cmath>

#include "report/page/charts.hpp"
#include "report/page/page.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// One comparison's rows, with what it compares.
class ComparisonView {
 public:
  ComparisonView(const ResultsView& view, std::string comparison)
      : name(std::move(comparison)), title(view.title("comparisons", name)) {
    for (const auto& row : view.results().comparisons) {
      if (row.comparison == name) rows.push_back({row.term, row.output, &row.estimate});
    }
    for (const auto* subject : view.datasets("compared", {{"comparison", name}})) {
      const auto named = [&](const char* key) {
        const auto value = property(subject->keys, key);
        return view.measure(value.substr(0, value.rfind('.')), value.substr(value.rfind('.') + 1));
      };
      measure = named("value");
      rater_measure = named("rater_value");
      systems_ = subject;
      by_origin = std::ranges::count(rows, "origin", &LongRow::place) > 0;
    }
  }

  [[nodiscard]] std::string system(std::size_t index) const { return part("systems", index); }
  [[nodiscard]] std::string cohort(std::size_t index) const { return part("cohorts", index); }
  [[nodiscard]] std::span<const std::string> systems() const { return column("systems"); }
  [[nodiscard]] std::string what() const {
    if (measure.metric == nullptr) return "the figure";
    const bool one_kind = rater_measure.metric == nullptr || rater_measure == measure;
    return measure_label(measure) + (one_kind ? "" : " (" + measure_label(rater_measure) + " for raters)");
  }

  std::string name, title;
  LongRows rows;
  Measure measure, rater_measure;
  bool by_origin = false;

 private:
  [[nodiscard]] std::span<const std::string> column(const std::string& heading) const {
    return systems_ == nullptr ? std::span<const std::string>() : text_column(*systems_, heading);
  }
  [[nodiscard]] std::string part(const std::string& heading, std::size_t index) const {
    const auto items = column(heading);
    return items.empty() ? "" : items[std::min(index, items.size() - 1)];
  }

  const Dataset* systems_ = nullptr;
};

std::vector<ComparisonView> comparison_views(const ResultsView& view) {
  std::vector<std::string> names;
  for (const auto& row : view.results().comparisons) add_distinct(names, row.comparison);
  std::vector<ComparisonView> views;
  views.reserve(names.size());
  for (const auto& name : names) views.emplace_back(view, name);
  return views;
}

/// Estimates with cohorts along the bottom and a line for each value of `column`.
Chart interaction_figure(const ResultsView& view, const ComparisonView& one, const Dataset& plot,
                         ChartList& figures) {
  Chart figure{.name = "interaction-" + one.name,
               .title = one.title,
               .kind = "interaction",
               .y = measure_axis(one.measure)};
  std::vector<std::string> systems;
  // In one order in every figure, whichever way round its comparison names them.
  for (const auto& cohort : text_column(plot, "cohort"))
    add_distinct(figure.x.categories, cohort_label(cohort));
  std::ranges::sort(figure.x.categories);
  for (std::size_t row = 0; row < dataset_rows(plot); ++row) {
    const auto system = text_at(plot, "system", row);
    const auto cohort = text_at(plot, "cohort", row);
    if (add_distinct(systems, system) == figure.traces.size()) {
      const bool raters = system != one.system(0) && system != one.system(1);
      figure.traces.push_back({.name = raters ? term_label(system) : view.title("systems", system),
                               .mark = Mark::joined,
                               .pen = raters ? nth_pen(systems.size() - 1) : figures.system_pen(system)});
    }
    figure.x.label = capitalised(grouping_label(cohort));
    const auto [value, low, high, note, sided] = estimate_at(plot, "value", row);
    figure.traces[add_distinct(systems, system)].points.push_back(
        {static_cast<double>(add_distinct(figure.x.categories, cohort_label(cohort))), value, low, high});
  }
  return figure;
}

Chart humans_figure(const ResultsView& view, const ComparisonView& one, const Dataset& plot,
                    ChartList& figures) {
  Chart figure{.name = "humans-" + one.name,
               .title = one.title,
               .kind = "humans",
               .x = {.label = capitalised(one.what()), .percent = is_rate(one.measure)}};
  std::vector<std::string> cohorts;
  for (std::size_t row = 0; row < dataset_rows(plot); ++row) {
    const auto cohort = text_at(plot, "cohort", row);
    if (add_distinct(cohorts, cohort) == figure.traces.size()) {
      figure.traces.push_back(
          {.name = cohort_label(cohort), .mark = Mark::dots, .pen = figures.cohort_pen(cohort)});
    }
    const auto [value, low, high, note, sided] = estimate_at(plot, "value", row);
    const auto place =
        add_distinct(figure.y.categories, term_label(view.title("systems", text_at(plot, "who", row))));
    figure.traces[add_distinct(cohorts, cohort)].points.push_back(
        {value, static_cast<double>(place), low, high});
  }
  return figure;
}

/// Every system of a test of origins, on both cohorts.
Chart origins_figure(const ResultsView& view, const ComparisonView& one, ChartList& figures) {
  Chart figure{
      .name = "origins-" + one.name, .title = one.title, .kind = "origins", .x = measure_axis(one.measure)};
  for (const auto& system : one.systems()) figure.y.categories.push_back(view.title("systems", system));
  for (const std::string& cohort : {one.cohort(0), one.cohort(1)}) {
    Trace& trace = figure.traces.emplace_back(
        Trace{.name = cohort_label(cohort), .mark = Mark::dots, .pen = figures.cohort_pen(cohort)});
    for (std::size_t row = 0; row < one.systems().size(); ++row) {
      const Estimate* estimate = view.find(one.system(row), cohort, one.measure);
      if (estimate != nullptr && estimate->sided == Sided::both)
        trace.points.push_back({estimate->value, static_cast<double>(row), estimate->low, estimate->high});
    }
  }
  return figure;
}

void set_test_cell(const LongRow& row, Measure measure, HtmlTable& table) {
  const auto& [term, output, estimate] = row;
  const bool p = output == "p" || output == "p_holm" || output == "welch_p";
  const bool points = is_rate(measure) && (output == "difference" || output == "standard_error" ||
                                           output == "range" || output.ends_with("adjusted"));
  const auto text = [&](double value) { return number_text(points ? 100 * value : value, points ? 3 : 4); };
  std::string figure = p ? p_value_text(estimate->value) : text(estimate->value);
  if (output == "crossover" && !std::isnan(estimate->value))
    figure = estimate->value == 1 ? "yes" : "not shown";
  const std::string label = output.starts_with("p_") || output.starts_with("df") || output == "p"
                                ? output_label(output)
                                : capitalised(output_label(output));
  const std::string interval =
      std::isnan(estimate->low + estimate->high) ? "" : text(estimate->low) + " to " + text(estimate->high);
  table.set(points ? label + " (points)" : label, figure_cell(figure, interval, estimate->note, table));
}

Html test_table(const ResultsView& view, const ComparisonView& one) {
  const auto title = [&](std::size_t index) { return view.title("systems", one.system(index)); };
  const bool subtracted = std::ranges::count(one.rows, "standard_error", &LongRow::output) > 0;
  const std::string corner = one.systems().size() == 1 ? title(0)
                             : subtracted              ? title(0) + " minus " + title(1)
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
  return folded(html("{}{} <code>{}</code>", around(caption.title, "{} "), capitalised(one.what()), one.name),
                around(caption.description, "<p class=explain>{}</p>\n") += table, true);
}

}  // namespace

Html comparisons_section(const ResultsView& view, ChartList& figures) {
  Html tables;
  std::vector<Chart> interactions;
  std::vector<Chart> dots;
  bool with_humans = false;
  for (const auto& one : comparison_views(view)) {
    tables += test_table(view, one);
    for (const auto* plot : view.datasets("interaction", {{"comparison", one.name}}))
      interactions.push_back(interaction_figure(view, one, *plot, figures));
    for (const auto* plot : view.datasets("humans", {{"comparison", one.name}})) {
      with_humans |= std::ranges::count(text_column(*plot, "kind"), "human") > 0;
      dots.push_back(humans_figure(view, one, *plot, figures));
    }
    if (one.by_origin) dots.push_back(origins_figure(view, one, figures));
  }
  auto section =
      figures.add("Interactions",
                  "Lines that are not parallel mean that the gap depends on the cohort. Bars are intervals.",
                  std::move(interactions));
  section +=
      figures.add(with_humans ? "Humans beside algorithms" : "Each system on each cohort",
                  "Points that lie close together in a row mean steady performance. Bars are intervals.",
                  std::move(dots));
  return section += around(
             tables, "<h3>Tests</h3>\n<p class=explain>{}</p>\n{}",
             "Holm's p allows for all the tests here. A large p does not show that there is no difference.");
}

}  // namespace matchbench
