// An experiment's declared comparisons: findings, tables and figures.
#include <algorithm>
#include <cmath>

#include "report/page/charts.hpp"
#include "report/page/findings.hpp"
#include "report/page/page.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// One comparison's rows, with what it compares.
class ComparisonView {
 public:
  ComparisonView(const ResultsView& view, std::string comparison) : name(std::move(comparison)) {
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
    }
  }

  [[nodiscard]] std::string system(std::size_t index) const { return part("systems", index); }
  [[nodiscard]] std::string cohort(std::size_t index) const { return part("cohorts", index); }
  [[nodiscard]] std::string what() const {
    if (measure.metric == nullptr) return "the figure";
    const bool one_kind = rater_measure.metric == nullptr || rater_measure == measure;
    return measure_label(measure) + (one_kind ? "" : " (" + measure_label(rater_measure) + " for raters)");
  }

  std::string name;
  LongRows rows;
  Measure measure, rater_measure;

 private:
  [[nodiscard]] std::string part(const std::string& column, std::size_t index) const {
    const auto items = systems_ == nullptr ? std::span<const std::string>() : text_column(*systems_, column);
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

/// `claim` completes both "The data supports that ..." and "The data cannot resolve whether ...".
Html tested_finding(const ResultsView& view, const ComparisonView& comparison, const std::string& term,
                    const Html& claim, const Html& detail) {
  const auto p = long_estimate(comparison.rows, term, "p_holm");
  if (std::isnan(p.value)) {
    return finding("Untested", html("It could not be tested whether {}.", claim),
                   html("Comparison <code>{}</code>: {}.", comparison.name, prose(p.note)));
  }
  const bool supported = is_supported(view, p.value);
  return finding(supported ? "Supported" : "Unresolved",
                 html("The data {} {}.", supported ? "shows that" : "cannot resolve whether", claim),
                 html("Comparison <code>{}</code>: {}; {}.", comparison.name, detail, holm_text(p.value)));
}

Html interaction_finding(const ResultsView& view, const ComparisonView& one) {
  const auto figure = [&](std::size_t system, std::size_t cohort) {
    return one.measure.metric == nullptr ? undefined
                                         : view.value(one.system(system), one.cohort(cohort),
                                                      one.measure.metric->name, one.measure.output->name);
  };
  const auto both = [&](std::size_t cohort) {
    return fmt::format("{} against {} on the {} cohort", value_text(figure(0, cohort), one.measure),
                       value_text(figure(1, cohort), one.measure), cohort_label(one.cohort(cohort)));
  };
  auto claim = html("the gap between the systems <b>{}</b> and <b>{}</b> depends on {}", one.system(0),
                    one.system(1), grouping_label(one.cohort(0)));
  const int better = one.measure.output == nullptr ? 0 : one.measure.output->better;
  if (long_estimate(one.rows, "interaction", "crossover").value == 1 && better != 0) {
    const std::size_t won = better * (figure(0, 0) - figure(1, 0)) > 0 ? 0 : 1;
    claim += html(": the first is better on the <b>{}</b> cohort, and the second on the <b>{}</b> cohort",
                  cohort_label(one.cohort(won)), cohort_label(one.cohort(1 - won)));
  }
  return tested_finding(
      view, one, "interaction", claim,
      html("{} is {}, and {}. The two gaps differ by {}", one.what(), both(0), both(1),
           difference_text(magnitude(long_estimate(one.rows, "interaction", "difference")), one.measure)));
}

Html stability_finding(const ResultsView& view, const ComparisonView& one) {
  std::vector<std::string> uneven;
  std::vector<std::string> ranges;
  for (const auto& [who, output, estimate] : one.rows) {
    if (output == "p_holm" && is_supported(view, estimate->value)) uneven.push_back(term_label(who));
    if (output == "range")
      ranges.push_back(
          fmt::format("{} for {}", difference_text({estimate->value}, one.measure), term_label(who)));
  }
  return finding(
      uneven.empty() ? "Unresolved" : "Supported",
      uneven.empty()
          ? html("The data cannot resolve whether anyone compared under <code>{}</code> does better on one "
                 "cohort than another.",
                 one.name)
          : html(
                "The data shows that performance changes with the cohort for <b>{}</b>.{}", listed(uneven),
                uneven.size() < ranges.size() ? " For the others compared, it cannot resolve a change." : ""),
      html("Comparison <code>{}</code>: from the best cohort to the worst, {} moves by {}.", one.name,
           one.what(), listed(ranges, 6)));
}

Html comparison_finding(const ResultsView& view, const ComparisonView& one) {
  const auto has = [&](const std::string& term, const std::string& output) {
    return std::ranges::any_of(one.rows,
                               [&](const LongRow& row) { return row.place == term && row.output == output; });
  };
  const auto number = [&](const char* output) {
    return number_text(long_estimate(one.rows, "interaction", output).value, 3);
  };
  const auto difference = [&](const char* term) { return long_estimate(one.rows, term, "difference"); };
  if (has("interaction", "crossover")) return interaction_finding(view, one);
  if (has("interaction", "f")) {
    return tested_finding(
        view, one, "interaction",
        html("among <b>{}</b>, which cohort is easier depends on the raters' own group", one.system(0)),
        html("for the interaction in {}, F({}, {}) = {}", one.what(), number("df1"), number("df2"),
             number("f")));
  }
  if (has("origin", "p")) {
    return tested_finding(
        view, one, "origin",
        html("the two groups of systems differ in their gap between the <b>{}</b> and <b>{}</b> cohorts",
             cohort_label(one.cohort(0)), cohort_label(one.cohort(1))),
        html("in {}, the groups' mean gaps differ by {}, by a permutation test over systems", one.what(),
             difference_text(magnitude(difference("origin")), one.measure)));
  }
  if (!has("difference", "p")) return stability_finding(view, one);
  const auto side = [&](std::size_t index) {
    return one.cohort(index) == "all" ? one.system(index)
                                      : one.system(index) + " on " + cohort_label(one.cohort(index));
  };
  return tested_finding(
      view, one, "difference", html("<b>{}</b> and <b>{}</b> differ in {}", side(0), side(1), one.what()),
      html("the first minus the second is {}", difference_text(difference("difference"), one.measure)));
}

/// Estimates with cohorts along the bottom and a line for each value of `column`.
Chart interaction_figure(const ComparisonView& one, const Dataset& plot, FigureList& figures) {
  Chart figure{
      .name = "interaction-" + one.name, .title = "Interaction: " + one.name, .y = measure_axis(one.measure)};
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
      figure.traces.push_back({.name = raters ? term_label(system) : system,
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

Chart humans_figure(const ComparisonView& one, const Dataset& plot, FigureList& figures) {
  Chart figure{.name = "humans-" + one.name,
               .title = "Across cohorts: " + one.name,
               .x = {.label = capitalised(one.what()), .percent = is_rate(one.measure)}};
  std::vector<std::string> cohorts;
  for (std::size_t row = 0; row < dataset_rows(plot); ++row) {
    const auto cohort = text_at(plot, "cohort", row);
    if (add_distinct(cohorts, cohort) == figure.traces.size()) {
      figure.traces.push_back(
          {.name = cohort_label(cohort), .mark = Mark::dots, .pen = figures.cohort_pen(cohort)});
    }
    const auto [value, low, high, note, sided] = estimate_at(plot, "value", row);
    const auto place = add_distinct(figure.y.categories, term_label(text_at(plot, "who", row)));
    figure.traces[add_distinct(cohorts, cohort)].points.push_back(
        {value, static_cast<double>(place), low, high});
  }
  return figure;
}

}  // namespace

Html comparison_findings(const ResultsView& view) {
  Html items;
  for (const auto& comparison : comparison_views(view)) items += comparison_finding(view, comparison);
  return items;
}

Html comparisons_section(const ResultsView& view, FigureList& figures) {
  Html tables;
  std::vector<Chart> interactions;
  std::vector<Chart> humans;
  bool with_humans = false;
  for (const auto& one : comparison_views(view)) {
    const bool two_systems = one.system(0) != one.system(1) &&
                             std::ranges::count(one.rows, "standard_error", &LongRow::output) > 0;
    const auto direction = two_systems ? fmt::format(": {} minus {}", one.system(0), one.system(1)) : "";
    tables += folded(html("{}{} <code>{}</code>", capitalised(one.what()), direction, one.name),
                     long_rows_table(one.rows, one.measure), true);
    for (const auto* plot : view.datasets("interaction", {{"comparison", one.name}})) {
      interactions.push_back(interaction_figure(one, *plot, figures));
    }
    for (const auto* plot : view.datasets("humans", {{"comparison", one.name}})) {
      with_humans |= std::ranges::count(text_column(*plot, "kind"), "human") > 0;
      humans.push_back(humans_figure(one, *plot, figures));
    }
  }
  auto section =
      figures.add("Interactions",
                  "Lines that are not parallel mean that the gap depends on the cohort. Bars are intervals.",
                  std::move(interactions));
  section +=
      figures.add(with_humans ? "Humans beside algorithms" : "Stability across cohorts",
                  "Points that lie close together in a row mean steady performance. Bars are intervals.",
                  std::move(humans));
  return section += around(tables, "<h3>Tests</h3>\n<p class=explain>{}</p>\n{}",
                           "Holm's p allows for all the tests here. Differences of rates are in percentage "
                           "points. A large p does not show that there is no difference.");
}

}  // namespace matchbench
