// Charts of metric rows: dot plots and the FMR heat map.
#include <algorithm>
#include <cmath>

#include "base/results/cohort_key.hpp"
#include "report/page/charts.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

constexpr std::size_t most_dot_rows = 40;
constexpr std::size_t most_dot_measures = 6;
constexpr std::size_t most_heat_cells = 10'000;

/// Rates that are orders of magnitude apart get a log axis, unless one of them is zero.
void fit_dot_axis(Chart& chart) {
  std::vector<double> values;
  std::vector<double> ends;
  std::vector<double> highs;
  for (const auto& trace : chart.traces) {
    const auto& point = trace.points[0];
    values.push_back(point.x);
    ends.insert(ends.end(), {point.x, std::max(point.low, point.x / 10), point.high});
    highs.push_back(std::isnan(point.high) ? point.x : point.high);
  }
  if (!chart.x.percent || values.empty()) return;
  const auto [least, most] = std::ranges::minmax(values);
  if (least > 0 && most > 30 * least) {
    chart.x.scale = Scale::log;
    fit_axis(chart.x, ends);
  } else if (least < most / 2 || most == 0) {
    chart.x.low = 0;
    // The bar of a cohort of a few people would squeeze all the others into a corner.
    std::ranges::sort(highs);
    const double reach = 2 * std::max(most, highs[(highs.size() - 1) / 4]);
    if (most > 0 && highs.back() > 2 * reach) chart.x.high = reach;
  }
}

Chart dot_chart(const ResultsView& view, const LineSet& set, std::span<const Line> rows, Measure measure) {
  Chart chart = chart_of(set, "dots", "", measure_axis(measure), {});
  chart.name = fmt::format("{}-{}-{}", measure.metric->name, measure.output->name, set.name);
  chart.title = set.title;
  if (set.lines.back().cohort == "all")
    chart.x.label = replaced(chart.x.label, " (per-cohort thresholds)", "");
  for (const auto& row : rows) {
    const auto* estimate = view.find(row.system, row.cohort, measure);
    if (estimate == nullptr && !row.starts_group) continue;
    const auto place = static_cast<double>(chart.y.categories.size());
    chart.y.categories.push_back(row.label);
    if (row.starts_group || !std::isfinite(estimate->value) || estimate->sided != Sided::both) continue;
    chart.traces.push_back({.name = row.system,
                            .part = row.cohort,
                            .mark = Mark::dots,
                            .pen = {row.pen.colour},
                            .points = {{estimate->value, place, estimate->low, estimate->high}},
                            .in_key = false});
  }
  if (chart.traces.size() < 2) chart.traces.clear();
  fit_dot_axis(chart);
  return chart;
}

/// A threshold set on all pairs meets its FMR by construction, and there a cohort's own is the shared one.
bool says_nothing_on_all_pairs(const ResultsView& view, Measure measure) {
  const auto& metric = *measure.metric;
  if (std::isnan(metric.fmr) || metric.threshold_from == ThresholdFrom::development) return false;
  const auto reach = [&](Measure one) {
    const auto has_row = [&](const auto& system) { return view.find(system, "all", one) != nullptr; };
    return std::pair(std::ranges::count_if(view.systems(), has_row),
                     one.metric->threshold_from == ThresholdFrom::all);
  };
  return is_fmr(measure) || std::ranges::any_of(view.featured(), [&](Measure other) {
           return other.metric->options == metric.options &&
                  other.metric->threshold_from != ThresholdFrom::development &&
                  other.output->name == measure.output->name && reach(other) > reach(measure);
         });
}

Chart fmr_matrix(const ResultsView& view, const std::string& system, const GroupingInfo& grouping,
                 Measure measure) {
  Chart chart{.name = fmt::format("fmr-matrix-{}-{}", system, grouping.name),
              .title = fmt::format("{}: {}", view.title("systems", system),
                                   replaced(measure_label(measure), " (set on the development split)", "")),
              .kind = "fmr_matrix",
              .system = system,
              .grouping = grouping.name,
              .z = {"FMR", Scale::log, true}};
  Trace cells{.name = system, .mark = Mark::cells, .in_key = false};
  std::vector<double> rates;
  for (const auto& cohort : grouping.cohorts) {
    const auto* estimate = view.find(system, cohort, measure);
    if (estimate == nullptr || std::isnan(estimate->value)) continue;
    const auto place = [&](Axis& axis, const std::string& prefix, const char* title) {
      const std::string side = CohortKey::parse(cohort).side(prefix).name();
      axis.label = title + grouping_label(side);
      return static_cast<double>(add_distinct(axis.categories, cohort_label(side)));
    };
    cells.points.push_back({place(chart.x, "reference.", "Reference "), place(chart.y, "probe.", "Probe "),
                            estimate->low, estimate->high, estimate->value});
    rates.push_back(estimate->value);
  }
  // Both sides in one order, so that the diagonal is the pairs within a cohort.
  auto columns = chart.x.categories;
  std::ranges::stable_sort(columns, {},
                           [&](const auto& label) { return std::ranges::find(chart.y.categories, label); });
  for (auto& point : cells.points) {
    point.x =
        static_cast<double>(add_distinct(columns, chart.x.categories[static_cast<std::size_t>(point.x)]));
  }
  chart.x.categories = columns;
  fit_axis(chart.z, rates);
  chart.traces.push_back(std::move(cells));
  return chart;
}

}  // namespace

Axis measure_axis(Measure measure) {
  return {.label = measure.metric == nullptr ? "Value" : capitalised(measure_label(measure)),
          .percent = is_rate(measure)};
}

Html dot_charts(const ResultsView& view, ChartList& charts, const LineSet& rows) {
  std::vector<Chart> list;
  const std::size_t panels = (rows.lines.size() + most_dot_rows - 1) / most_dot_rows;
  const auto start = [&](std::size_t panel) {
    return rows.lines.begin() + static_cast<std::ptrdiff_t>(panel * rows.lines.size() / panels);
  };
  for (const auto measure : view.featured()) {
    if (rows.lines.back().cohort == "all" && says_nothing_on_all_pairs(view, measure)) continue;
    for (std::size_t panel = 0; panel < panels && list.size() < most_dot_measures * panels; ++panel) {
      auto chart = dot_chart(view, rows, {start(panel), start(panel + 1)}, measure);
      // Rank 1 may be a metric of its own and the start of a CMC.
      const auto repeats = [&](const Chart& other) {
        return panels == 1 && other.x.label == chart.x.label &&
               std::ranges::equal(other.traces, chart.traces, [](const Trace& a, const Trace& b) {
                 return a.points[0].x == b.points[0].x;
               });
      };
      if (!chart.traces.empty() && std::ranges::none_of(list, repeats)) list.push_back(std::move(chart));
    }
  }
  return charts.add("Side by side",
                    view.results().replicates == 0
                        ? "No intervals were computed, so a difference here may be chance."
                        : "Bars are intervals, and one that reaches the edge may go beyond it. Whether two "
                          "overlap is not a test of their difference.",
                    std::move(list));
}

Html fmr_matrix_charts(const ResultsView& view, ChartList& charts, const std::string& system) {
  std::vector<Chart> list;
  for (const auto& grouping : view.results().groupings) {
    if (!grouping.crossed || grouping.cohorts.size() > most_heat_cells) continue;
    for (const auto measure : view.featured()) {
      if (!is_fmr(measure)) continue;
      if (!list.emplace_back(fmr_matrix(view, system, grouping, measure)).traces[0].points.empty()) break;
    }
  }
  return charts.add(
      "Who is confused with whom",
      "FMR for each pairing of a probe cohort with a reference cohort, at one threshold. Darker is "
      "worse. A grey cell has no false matches, and a blank one has no pairs.",
      std::move(list));
}

}  // namespace matchbench
