#include "report/page/page.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "page_files.hpp"
#include "report/privacy/privacy.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

std::string study_outline(const ResultsView& view) {
  std::vector<std::string> parts;
  if (!view.systems().empty()) parts.push_back(counted(static_cast<double>(view.systems().size()), "system"));
  const auto add_count = [&](const char* output, const char* noun) {
    std::vector<double> counts;
    for (const auto& system : view.systems()) {
      if (const double count = view.value(system, "all", "counts", output); count > 0)
        counts.push_back(count);
    }
    if (counts.empty()) return;
    const auto [least, most] = std::ranges::minmax(counts);
    parts.push_back((least < most ? "up to " : "") + counted(most, noun));
  };
  add_count("mated", "mated pair"), add_count("non_mated", "non-mated pair"),
      add_count("subjects", "subject");
  if (view.cohorts().size() > 1)
    parts.push_back(counted(static_cast<double>(view.cohorts().size() - 1), "cohort"));
  if (const auto designs = view.results().design_infos.size(); designs > 0)
    parts.push_back(counted(static_cast<double>(designs), "sampling design"));
  if (!view.results().date.empty()) parts.push_back(view.results().date);
  return join(parts, " · ");
}

Html other_datasets(const ResultsView& view) {
  std::vector<std::string> kinds{
      "curve",          "thresholds",    "short_thresholds", "density",     "worst",  "series",
      "gaps",           "best",          "compared",         "interaction", "humans", "withheld",
      "within_cohorts", "matcher_costs", "failures"};
  Html tables;
  for (const auto& dataset : view.results().datasets) {
    if (std::ranges::count(kinds, dataset.kind) > 0 || dataset.keys.contains("design")) continue;
    kinds.push_back(dataset.kind);
    tables +=
        folded(capitalised(output_label(dataset.kind)), dataset_table("", view.datasets(dataset.kind)), true);
  }
  return tables;
}

/// The chooser of systems, and links to the parts of the one on show. assets/navigation.js reveals them.
Html panel_links(const ResultsView& view) {
  Html options;
  for (const auto& system : fusions_first(view))
    options += html("<option value=\"{}\">{}</option>", system, view.title("systems", system));
  Html links;
  if (view.systems().size() > 1)
    links += html("<label hidden><select aria-label=System autocomplete=off>{}</select></label>", options);
  for (const auto& [part, title] :
       {std::pair{"errors", "Errors"}, {"slider", "Slider"}, {"curves", "Curves"}, {"worst", "Worst errors"}})
    links += html("<a hidden data-at={}>{}</a>", part, title);
  return links;
}

struct Section {
  const char *id, *title;
  Html content;
};

/// The page with places held for its charts.
std::string page_markup(const ResultsView& view, ChartList& charts) {
  const auto& results = view.results();
  // In the order in which their charts claim room in the page.
  const auto comparisons = comparisons_section(view, charts);
  const auto designs = designs_section(view, charts);
  const auto systems = systems_section(view, charts);
  const auto panels = panels_section(view, charts);
  Html contents;
  Html body;
  for (const auto& [id, title, content] :
       {Section{"verdicts", "Verdicts", verdicts_section(view)},
        {"findings", "Findings", findings_section(view)},
        {"comparisons", "Comparisons", comparisons},
        {"sampling", "Sampling", designs},
        {"systems", "Systems", systems},
        {"each", view.systems().size() > 1 ? "Each system" : "Results", panels},
        {"tables", "Further tables", other_datasets(view)},
        {"provenance", "Provenance", provenance_section(results)}}) {
    if (content.empty()) continue;
    contents += id == std::string_view("each") ? html("<span>{}</span>", panel_links(view))
                                               : html("<a href=#{} data-at={}>{}</a>", id, id, title);
    body += html("<section id={}><h2>{}</h2>\n{}</section>\n", id, title, content);
  }
  const auto banner = results.simulated
                          ? html(
                                "<p class=simulated><b>Simulated data.</b> Figures from it show how the "
                                "method works. They say nothing about real systems or people.</p>")
                          : Html();
  return fmt::format(
      fmt::runtime(report_html), fmt::arg("style", report_css), fmt::arg("script", report_js),
      fmt::arg("title", Html(results.title.empty() ? "Evaluation report" : results.title).markup()),
      fmt::arg("outline", Html(study_outline(view)).markup()), fmt::arg("banner", banner.markup()),
      fmt::arg("contents", contents.markup()), fmt::arg("body", body.markup()));
}

std::vector<OutputFile> drawn_report(const Results& results) {
  const ResultsView view(results);
  ChartList charts(view);
  const auto page = page_markup(view, charts);
  auto drawings = draw_charts(charts.all(), results.simulated);
  std::vector<std::string> numbers;
  for (const auto& chart : charts.all()) numbers.push_back(chart_csv(chart));
  std::vector<OutputFile> files{{"report.html", charts.fill(page, drawings, numbers)}};
  for (std::size_t index = 0; index < drawings.size(); ++index) {
    auto& [svg, pdf] = drawings[index];
    const auto stem = "figures/" + charts.all()[index].name;
    files.push_back(movable_file(stem + ".csv", std::move(numbers[index])));
    files.push_back(movable_file(stem + ".svg", std::move(svg)));
    files.push_back(movable_file(stem + ".pdf", std::move(pdf)));
  }
  return files;
}

}  // namespace

std::vector<OutputFile> report_files(const Results& results) {
  return results.identities ? drawn_report(results) : drawn_report(without_identities(results));
}

std::string report_charts_json(const Results& results) {
  const ResultsView view(results);
  ChartList charts(view);
  page_markup(view, charts);
  return charts_json(charts.all(), results.simulated);
}

}  // namespace matchbench
