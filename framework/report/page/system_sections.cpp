// The sections that compare systems, and that take each system cohort by cohort.
#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/results/cohort_key.hpp"
#include "base/text.hpp"
#include "report/page/charts.hpp"
#include "report/page/page.hpp"
#include "report/wording/clauses.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// Further systems get their tables but no charts, which bounds the time and the disk that a report takes.
constexpr std::size_t most_charts = 400;
/// Past this many bytes of tables, further systems are left to metrics.csv.
constexpr std::size_t most_panel_bytes = 3'000'000;
constexpr std::size_t most_matrix_cells_listed = 64;

/// All systems on one cohort; where they are many, the fusions apart from the rest.
std::vector<LineSet> system_sets(const ResultsView& view, ChartList& charts, const std::string& cohort) {
  const auto where = cohort == "all" ? "all pairs" : "the " + cohort_label(cohort) + " cohort";
  std::vector<LineSet> sets{{"fusions-" + cohort, "fusions on " + where}, {"systems-" + cohort, where}};
  for (const auto& system : view.systems()) {
    const bool apart =
        view.systems().size() > distinct_pens && system_info(view, system).kind == SystemKind::fusion;
    sets[apart ? 0 : 1].lines.push_back(
        {system, cohort, view.title("systems", system), charts.system_pen(system)});
  }
  std::erase_if(sets, [](const LineSet& set) { return set.lines.empty(); });
  return sets;
}

/// A fusion, in the ink of the whole, with as many of its inputs to a chart as can be told apart.
std::vector<LineSet> fusion_sets(const ResultsView& view, ChartList& charts, const std::string& fusion) {
  const std::string title = view.title("systems", fusion);
  std::vector<LineSet> sets;
  for (const auto& input : system_info(view, fusion).inputs) {
    if (std::ranges::count(view.systems(), input) == 0) continue;
    if (sets.empty() || sets.back().lines.size() == distinct_pens)
      sets.push_back({"inputs-" + fusion, title + " and its inputs", {{fusion, "all", title, {}}}});
    sets.back().lines.push_back({input, "all", view.title("systems", input), charts.system_pen(input)});
  }
  return sets;
}

Html system_description(const ResultsView& view, const SystemInfo& system) {
  std::vector<Phrase> inputs;
  inputs.reserve(system.inputs.size());
  for (const auto& input : system.inputs) inputs.push_back(system_phrase(view, input));
  Phrase text = view.caption("systems", system.name).description;
  text.then(system.kind == SystemKind::fusion
                ? phrase("A fusion ({}) of {}.", system.plugin, listed_phrases(inputs, 20))
            : system.kind == SystemKind::matcher ? phrase("Scores from the matcher {}.", system.plugin)
            : system.kind == SystemKind::ratings ? "People's ratings."
                                                 : "Recorded scores.");
  if (system.distance) text.then("Lower means more alike: a pair is accepted at or below the threshold.");
  Reader reader;
  return html("<p class=explain>{}</p>\n", phrase_markup(text, reader));
}

Html worst_errors(const ResultsView& view, const std::string& system) {
  Html lists;
  for (const auto* worst : view.datasets("worst", {{"system", system}})) {
    HtmlTable table("Score of " + view.title("systems", system));
    for (std::size_t row = 0; row < dataset_rows(*worst); ++row) {
      const double score = number_at(*worst, "score", row);
      table.add_row(std::isnan(score) ? "failed" : number_text(score, 6));
      for (const std::string side : {"probe", "reference"}) {
        const auto id = text_at(*worst, side, row);
        const auto subject = text_at(*worst, side + "_subject", row);
        auto cell = around(text_at(*worst, side + "_thumbnail", row),
                           R"(<img alt="" src="data:image/jpeg;base64,{}">)");
        cell += id;
        if (subject != id) cell += around(subject, "<small>subject {}</small>");
        table.set(capitalised(side), cell, true);
      }
    }
    const bool false_match = property(worst->keys, "errors") == "false_match";
    lists +=
        folded(false_match ? "Different people who scored most alike" : "The same person, scored least alike",
               table.markup(), worst->texts.contains("probe_thumbnail"));
  }
  return around(
      lists,
      "<div data-part=worst><h3>The worst errors</h3>\n<p class=explain>{} {}</p>\n<div "
      "class=figures>{}</div></div>\n",
      "These pairs are the first to become false matches and false non-matches. Check them for wrong labels.",
      view.results().identities ? "" : "Letters stand for people here; worst_errors.csv has their ids.");
}

Html cohort_tables(const ResultsView& view, ChartList& charts, const std::string& system) {
  std::vector<TableEntry> entries{{charts.swatched("all"), system, "all"}};
  Html raters;
  for (const auto& grouping : view.results().groupings) {
    if (grouping.crossed) continue;
    const auto heading = "By " + grouping_label(grouping.name);
    std::vector<TableEntry> rows;
    for (const auto& cohort : grouping.cohorts) {
      rows.push_back({is_charted(grouping) ? charts.swatched(cohort) : cohort_label(cohort), system, cohort});
    }
    rows.push_back({"across cohorts", system, grouping.name});
    if (is_charted(grouping)) {
      rows[0].heading = heading;
      entries.insert(
          std::find_if(entries.begin() + 1, entries.end(),
                       [](const TableEntry& entry) { return !entry.pooled; }),
          {.label = html("<span class=cohort>all, within {}</span>", grouping_label(grouping.name)),
           .system = system,
           .cohort = grouping.name,
           .pooled = true});
      entries.insert(entries.end(), rows.begin(), rows.end());
    } else {
      raters += folded(heading, metric_tables(view, rows));
    }
  }
  return metric_tables(view, entries) += raters;
}

Html fmr_matrix_table(const ResultsView& view, const std::string& system) {
  Html tables;
  for (const auto& grouping : view.results().groupings) {
    if (!grouping.crossed || grouping.cohorts.size() > most_matrix_cells_listed) continue;
    std::vector<TableEntry> entries;
    for (const auto& cohort : grouping.cohorts) entries.push_back({cohort_label(cohort), system, cohort});
    tables += folded("The counts behind the matrix by " +
                         grouping_label(CohortKey::parse(grouping.name).side("probe.").name()),
                     fmr_table(view, entries));
  }
  return tables;
}

Html system_panel(const ResultsView& view, ChartList& charts, const std::string& system) {
  const std::string title = view.title("systems", system);
  std::vector<LineSet> sets;
  LineSet rows{system, title + " by cohort", {{system, "all", "all", {}}}};
  const auto groupings = std::ranges::count_if(view.results().groupings, is_charted);
  for (const auto& grouping : view.results().groupings) {
    if (!is_charted(grouping)) continue;
    const auto label = grouping_label(grouping.name);
    LineSet set{fmt::format("{}-{}", system, label), fmt::format("{} by {}", title, label)};
    for (const auto& cohort : grouping.cohorts) {
      if (view.find(system, cohort, "counts", "mated") == nullptr) continue;
      set.lines.push_back({system, cohort, cohort_label(cohort), charts.cohort_pen(cohort)});
    }
    if (set.lines.empty()) continue;
    if (groupings > 1) rows.lines.push_back({.starts_group = true});
    rows.lines.insert(rows.lines.end(), set.lines.begin(), set.lines.end());
    sets.push_back(std::move(set));
  }
  const bool by_cohort = !sets.empty();
  if (!by_cohort) sets.push_back({system, title, {{system, "all", title, charts.system_pen(system)}}});

  auto panel = system_description(view, system_info(view, system));
  panel += around(cohort_tables(view, charts, system), "<div data-part=errors>{}</div>\n");
  panel += threshold_slider(view, charts, system);
  if (charts.all().size() < most_charts) {
    panel += dot_charts(view, charts, rows);
    auto traded = fusion_sets(view, charts, system);
    if (by_cohort || view.systems().size() == 1) traded.insert(traded.begin(), sets.begin(), sets.end());
    Html curves = trade_off_charts(view, charts, traded);
    curves += score_charts(view, charts, sets);
    panel += around(curves += series_charts(view, charts, sets), "<div data-part=curves>{}</div>\n");
    panel += fmr_matrix_charts(view, charts, system);
    panel += fmr_matrix_table(view, system);
  } else {
    panel += html(
        "<p class=explain>The report has reached its limit of figures. To draw this system's, "
        "run it with fewer others.</p>");
  }
  panel += worst_errors(view, system);
  const Properties key{{"system", system}};
  return panel += around(dataset_table(title, view.datasets("failures", key), key),
                         "<h3>Failures</h3>\n<p class=explain>failures.csv lists each one.</p>\n{}");
}

Html matcher_costs(const ResultsView& view) {
  HtmlTable table("System");
  const auto duration = [](double seconds) {
    return seconds >= 1      ? number_text(seconds, 3) + " s"
           : seconds >= 1e-3 ? number_text(seconds * 1e3, 3) + " ms"
                             : number_text(seconds * 1e6, 3) + " µs";
  };
  for (const auto* costs : view.datasets("matcher_costs")) {
    table.add_row(view.title("systems", property(costs->keys, "system")));
    for (const auto& [title, step] : {std::pair{"Extraction", "extract"}, {"Comparison", "compare"}}) {
      const double median = number_at(*costs, step + std::string("_median"), 0);
      if (std::isnan(median)) continue;
      table.set(title, html("<b>{}</b><small>90% within {}</small>", duration(median),
                            duration(number_at(*costs, step + std::string("_p90"), 0))));
    }
    table.set("Template bytes", number_text(number_at(*costs, "template_bytes", 0)));
  }
  return folded("Matchers' median times and template sizes", table.markup(), true);
}

}  // namespace

Html system_link(const std::string& system, const std::string& title) {
  std::string encoded;
  for (const unsigned char byte : system)
    encoded += std::isalnum(byte) != 0 || byte == '_' ? std::string(1, static_cast<char>(byte))
                                                      : fmt::format("%{:02X}", byte);
  return html("<a href=\"#system={}\">{}</a>", encoded, title);
}

Html systems_section(const ResultsView& view, ChartList& charts) {
  if (view.systems().size() < 2) return {};
  std::vector<TableEntry> entries;
  LineSet rows{"systems", "Systems on all pairs"};
  for (const auto& system : view.systems()) {
    const std::string title = view.title("systems", system);
    entries.push_back({system_link(system, title), system, "all"});
    rows.lines.push_back({system, "all", title, charts.system_pen(system)});
  }
  const auto sets = system_sets(view, charts, "all");
  std::vector<LineSet> within;
  // With few cohorts, the systems are compared on each too.
  const auto& groupings = view.results().groupings;
  if (!groupings.empty() && is_charted(groupings[0]) && groupings[0].cohorts.size() <= 4) {
    for (const auto& cohort : groupings[0].cohorts) {
      within.emplace_back(system_sets(view, charts, cohort)[0]).roc_only = true;
    }
  }
  auto section = metric_tables(view, entries);
  section += dot_charts(view, charts, rows);
  section += trade_off_charts(view, charts, sets);
  section += trade_off_charts(view, charts, within);
  return section += series_charts(view, charts, sets);
}

Html panels_section(const ResultsView& view, ChartList& charts) {
  Html panels;
  for (const auto& system : fusions_first(view)) {
    const auto heading =
        view.systems().size() > 1 ? html("<h3 class=name>{}</h3>", view.title("systems", system)) : Html();
    panels += html("<div class=system data-system=\"{}\">{}\n{}</div>\n", system, heading,
                   panels.markup().size() < most_panel_bytes
                       ? system_panel(view, charts, system)
                       : html("<p class=explain>To keep this page small, this system's figures for each "
                              "cohort are only in metrics.csv.</p>"));
  }
  Html section;
  if (!panels.empty() && view.datasets("thresholds").empty() && !view.measures().empty()) {
    section = html(
        "<p class=explain>These results hold no curves, as after a run with <code>--no-report</code>.</p>\n");
  }
  section += panels;
  return section += matcher_costs(view);
}

}  // namespace matchbench
