// The threshold slider's markup and its exact points. page/assets/slider.js moves it.
#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "matchbench/abi.h"
#include "report/page/page.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

std::string spaced_numbers(std::span<const double> numbers) {
  std::string text;
  for (const double number : numbers) text.append(text.empty() ? "" : " ").append(csv_number(number));
  return text;
}

/// Buttons that jump to the thresholds of metrics whose target the data resolves. The featured one is pressed
/// when the page opens.
Html slider_stops(const ResultsView& view, const std::string& system, std::span<const double> thresholds) {
  const auto& featured = view.featured();
  Html buttons;
  for (const auto& metric : view.results().metric_infos) {
    const auto found = std::ranges::find(thresholds, view.value(system, "all", threshold_output(metric)));
    if (found == thresholds.end() || metric.threshold_from == ThresholdFrom::cohort) continue;
    const Estimate* misses = view.find(system, "all", fnmr_of(metric));
    if (misses != nullptr && misses->sided != Sided::both) continue;
    const auto label = threshold_label(metric);
    buttons += html("<button type=button value={} data-metric=\"{}\"{}>{}</button>",
                    std::to_string(found - thresholds.begin()), metric.name,
                    !featured.empty() && featured[0].metric == &metric ? " data-first" : "",
                    label.starts_with("at ") ? label.substr(label.find(' ') + 1) : metric.name);
  }
  return buttons;
}

}  // namespace

Html threshold_slider(const ResultsView& view, ChartList& charts, const std::string& system) {
  const auto points = view.datasets("thresholds", {{"system", system}});
  if (points.empty()) return {};
  const auto thresholds = number_column(*points[0], "threshold");
  if (thresholds.size() < 2) return {};
  Html rows;
  std::string grouping;
  for (const auto& cohort : view.cohorts()) {
    const auto found =
        std::ranges::find(points, cohort, [](const auto* one) { return property(one->keys, "cohort"); });
    if (found == points.end()) continue;
    if (const auto label = grouping_label(cohort); std::exchange(grouping, label) != label) {
      rows += html("<tr class=group><th colspan=3><span>By {}</span>", label);
    }
    rows += html("<tr data-cohort=\"{}\"><th>{}", cohort, charts.swatched(cohort));
    for (const auto& [errors, trials] :
         {std::pair{"false_non_matches", "mated"}, {"false_matches", "non_mated"}}) {
      rows += html("<td data-trials={} data-errors=\"{}\">",
                   csv_number(view.value(system, cohort, "counts", trials)),
                   spaced_numbers(number_column(**found, errors)));
    }
  }
  std::vector<std::string> shown;
  for (const double threshold : thresholds) shown.push_back(threshold_text(view, system, "all", threshold));
  return html(R"(<div class=slider hidden data-part=slider data-thresholds="{}"><h3>Try another threshold</h3>
<p class=explain>Each stop is an exact count at one threshold for everyone.</p>
<div class=controls><p>Threshold <output></output></p>
<label>Strict <input type=range min=0 max={} aria-label=Threshold autocomplete=off> Lenient</label></div><div class=stops>{}</div>
<div class=table><table><thead><tr><th>{}<th>FNMR<th>FMR (FAR)<tbody>{}</table></div></div>
)",
              join(shown, " "), std::to_string(thresholds.size() - 1), slider_stops(view, system, thresholds),
              view.title("systems", system), rows);
}

}  // namespace matchbench
