#include "report/page/page.hpp"

#include <algorithm>
#include <future>

#include "base/log.hpp"
#include "base/text.hpp"
#include "page_files.hpp"
#include "report/page/findings.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

std::string study_outline(const ResultsView& view) {
  std::vector<std::string> parts;
  if (!view.systems().empty())
    parts.push_back(counted(static_cast<double>(view.results().systems.size()), "system"));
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
  std::vector<std::string> designs;
  for (const auto& row : view.results().designs) add_distinct(designs, row.design);
  if (!designs.empty()) parts.push_back(counted(static_cast<double>(designs.size()), "sampling design"));
  return join(parts, " · ");
}

Html opening_section(const ResultsView& view) {
  const auto& results = view.results();
  Html warnings;
  for (const auto& system : results.systems) {
    warnings += around(prose(system.failure), "<li>The system <b>{}</b> failed: {}", system.name);
  }
  for (const auto& warning : results.warnings) warnings += html("<li>{}", prose(capitalised(warning)));
  Html items;
  for (const auto& more :
       {comparison_findings, accuracy_findings, gap_findings, limit_findings, design_findings})
    items += more(view);
  auto section = around(items, "<ul class=findings>{}</ul>\n");
  section += around(warnings, "<div class=warnings><h3>Warnings</h3><ul>{}</ul></div>\n");
  if (!view.systems().empty()) {
    section += html(
        "<dl class=terms><dt>FNMR<dd>False non-match rate: how often two samples of the same person (a "
        "mated pair) are rejected.<dt>FMR<dd>False match rate: how often samples of two different people "
        "(a non-mated pair) are accepted.{}</dl>\n",
        results.replicates == 0 ? Html()
                                : html("<dt>Interval<dd>Beside a figure, the range in which its true value "
                                       "lies with {} confidence.",
                                       short_percent(results.level)));
  }
  return section;
}

Html other_datasets(const ResultsView& view) {
  std::vector<std::string> kinds{"curve",         "thresholds",   "density",       "worst",       "series",
                                 "gaps",          "best",         "compared",      "interaction", "humans",
                                 "size_by_bound", "label_errors", "matcher_costs", "failures"};
  Html tables;
  for (const auto& dataset : view.results().datasets) {
    if (std::ranges::count(kinds, dataset.kind) > 0) continue;
    kinds.push_back(dataset.kind);
    tables +=
        folded(capitalised(output_label(dataset.kind)), dataset_table(view.datasets(dataset.kind)), true);
  }
  return tables;
}

/// The page with places held for its figures.
std::string page_markup(const ResultsView& view, FigureList& figures) {
  const auto& results = view.results();
  // In the order in which their figures claim room in the page.
  const auto comparisons = comparisons_section(view, figures);
  const auto designs = designs_section(view, figures);
  const auto systems = systems_section(view, figures);
  const auto cohorts = cohorts_section(view, figures);
  const auto* detail = view.cohorts().size() > 1   ? "By cohort"
                       : view.systems().size() > 1 ? "Each system"
                                                   : "Results";
  Html contents;
  Html body;
  int number = 0;
  for (const auto& [title, content] : {std::pair<const char*, Html>{"Findings", opening_section(view)},
                                       {"Comparisons", comparisons},
                                       {"Sampling", designs},
                                       {"Systems", systems},
                                       {detail, cohorts},
                                       {"Further tables", other_datasets(view)},
                                       {"Provenance", provenance_section(results)}}) {
    if (content.empty()) continue;
    const auto id = fmt::format("section-{}", ++number);
    contents += html("<a href=#{}>{}</a>", id, title);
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

}  // namespace

std::vector<OutputFile> report_files(const Results& results) {
  const ResultsView view(results);
  FigureList figures(view);
  auto page = page_markup(view, figures);
  auto drawing =
      std::async(std::launch::async, [&] { return draw_figures(figures.figures(), results.simulated); });
  std::vector<OutputFile> files;
  for (const auto& figure : figures.figures()) {
    files.push_back(movable_file("figures/" + figure.name + ".csv", figure_csv(figure)));
  }
  auto drawings = drawing.get();
  if (!drawings.fault.empty()) {
    const auto message = fmt::format(
        "figures could not be drawn: {}. The tables are complete; `matchbench report` "
        "on the output folder tries again",
        drawings.fault);
    log(LogLevel::warning, message);
    page = replaced(page, "<main>",
                    html("<main><p class=warnings>{}.</p>", prose(capitalised(message))).markup());
  }
  files.push_back({"report.html", figures.fill(page, drawings)});
  for (std::size_t index = 0; index < drawings.drawn.size(); ++index) {
    auto& [svg, pdf] = drawings.drawn[index];
    if (svg.empty()) continue;
    const auto stem = "figures/" + figures.figures()[index].name;
    files.push_back(movable_file(stem + ".svg", std::move(svg)));
    files.push_back(movable_file(stem + ".pdf", std::move(pdf)));
  }
  return files;
}

}  // namespace matchbench
