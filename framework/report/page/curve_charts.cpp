// Charts with a curve for each system or cohort.
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/results/cohort_key.hpp"
#include "report/page/charts.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// FNMR against FMR, on an FMR axis that starts just short of what the largest cohort resolves.
Chart det_chart(const ResultsView& view, const LineSet& set) {
  Chart chart = chart_of(set, "det", "DET", {"False match rate (FMR)", Scale::probit, true},
                         {"False non-match rate (FNMR)", Scale::probit, true});
  double most_pairs = 1;
  for (const auto& line : set.lines) {
    const auto* curve = line_dataset(view, "curve", line);
    const double pairs = view.value(line.system, line.cohort, "counts", "non_mated");
    if (curve == nullptr || !(pairs > 0)) continue;
    auto& trace =
        chart.traces.emplace_back(line_trace(line, *curve, {"fmr", "fnmr", "fnmr_low", "fnmr_high"}));
    std::erase_if(trace.points, [](const Point& point) { return !(point.x > 0) || std::isnan(point.y); });
    // With no errors left, the interval is only a bound from the number of subjects, which would flood the
    // chart.
    for (auto& point : trace.points) {
      if (point.y == 0) point.low = point.high = undefined;
    }
    trace.thin_below = steady_errors / pairs;
    most_pairs = std::max(most_pairs, pairs);
  }
  chart.unresolved_below = 1 / std::max(most_pairs, 4.0);
  chart.x.low = chart.unresolved_below / std::max(2.0, std::pow(most_pairs, 0.1));
  return chart;
}

/// False if there are curves but no false non-match to show.
bool fit_trade_off(Chart& det, Chart& roc) {
  std::vector<double> fnmrs;
  double last_fmr = 0;
  for (const auto& trace : det.traces) {
    for (const auto& point : trace.points) {
      last_fmr = std::max(last_fmr, point.x);
      if (point.x <= 0.5) fnmrs.push_back(point.y);
    }
  }
  fit_axis(det.y, fnmrs);
  roc.x.high = last_fmr > 0.5 ? 1 : std::max(last_fmr, 4 * det.unresolved_below);
  det.x.high = std::min(roc.x.high, 0.5);
  roc.y.high = 1;
  if (!fnmrs.empty() && std::ranges::max(fnmrs) == 0) return false;
  roc.y.low = fnmrs.empty() ? 0 : std::max(0.0, 1 - 1.15 * std::ranges::max(fnmrs));
  return true;
}

Chart roc_chart(Chart chart, const LineSet& set) {
  chart.name = "roc-" + set.name;
  chart.title = "ROC: " + set.title;
  chart.kind = "roc";
  chart.x.scale = Scale::log;
  chart.y = {"True accept rate (TAR = 1 − FNMR)", Scale::linear, true};
  for (auto& trace : chart.traces) {
    for (auto& point : trace.points) point = {point.x, 1 - point.y, 1 - point.high, 1 - point.low};
  }
  return chart;
}

void add_trace_pair(Chart& chart, Trace solid, Trace dashed, const char* solid_part,
                    const char* dashed_part) {
  solid.part = solid_part;
  dashed.part = dashed_part;
  dashed.dashed = true;
  chart.traces.push_back(std::move(solid));
  chart.traces.push_back(std::move(dashed));
}

std::string score_word(const ResultsView& view, const LineSet& set) {
  const auto& system = system_info(view, set.lines.at(0).system);
  return system.kind == SystemKind::ratings ? "Rating" : system.distance ? "Distance" : "Score";
}

/// Joins a histogram's equal bins until there are about as many as its `pairs` can fill (Rice's rule).
Trace with_wider_bins(Trace trace, double pairs) {
  double filled = 0;
  double total = 0;
  double lowest = HUGE_VAL;
  for (const auto& point : trace.points) {
    if (point.y > 0) ++filled, total += point.y, lowest = std::min(lowest, point.y);
  }
  // It may be of a sample of the pairs, whose size the emptiest bin gives away.
  const double wanted = std::round(filled / (2 * std::cbrt(std::min(pairs, total / lowest))));
  if (!(wanted > 1) || filled < 2) return trace;
  const auto bins = std::exchange(trace.points, {});
  const auto joined = static_cast<std::size_t>(wanted);
  for (std::size_t first = 0; first < bins.size(); first += joined) {
    auto& point =
        trace.points.emplace_back(Point{bins[first].x + (wanted - 1) / 2 * (bins[1].x - bins[0].x), 0});
    for (std::size_t bin = first; bin < std::min(first + joined, bins.size()); ++bin)
      point.y += bins[bin].y / wanted;
  }
  return trace;
}

Chart density_chart(const ResultsView& view, const LineSet& set) {
  Chart chart = chart_of(set, "density", "Scores", {score_word(view, set)}, {.label = "Density", .low = 0});
  for (const auto& line : set.lines) {
    const auto* density = line_dataset(view, "density", line);
    if (density == nullptr) continue;
    const auto histogram = [&](const char* kind) {
      return with_wider_bins(line_trace(line, *density, {"score", kind}),
                             view.value(line.system, line.cohort, "counts", kind));
    };
    add_trace_pair(chart, histogram("mated"), histogram("non_mated"), "mated", "non-mated");
  }
  return chart;
}

Chart threshold_chart(const ResultsView& view, const LineSet& set) {
  Chart chart = chart_of(set, "thresholds", "Error rates", {score_word(view, set) + " threshold"},
                         {"Error rate", Scale::log, true});
  std::vector<double> rates{1};
  for (const auto& line : set.lines) {
    const auto* counts = line_dataset(view, "thresholds", line);
    if (counts == nullptr) continue;
    const auto rate_trace = [&](const char* errors, const char* trials) {
      auto trace = line_trace(line, *counts, {"threshold", errors});
      const double total = view.value(line.system, line.cohort, "counts", trials);
      std::erase_if(trace.points, [&](const Point& point) { return point.y == 0 || point.y > 0.99 * total; });
      for (auto& point : trace.points) rates.push_back(point.y /= total);
      return trace;
    };
    add_trace_pair(chart, rate_trace("false_non_matches", "mated"), rate_trace("false_matches", "non_mated"),
                   "FNMR", "FMR");
  }
  fit_axis(chart.y, rates);
  return chart;
}

}  // namespace

Chart chart_of(const LineSet& set, const std::string& kind, const std::string& title, Axis x, Axis y) {
  const Line& first = set.lines.front();
  const Line& last = set.lines.back();
  return {.name = kind + '-' + set.name,
          .title = title + ": " + set.title,
          .kind = kind,
          .system = first.system == last.system ? first.system : "",
          .grouping = last.cohort == "all" ? "" : CohortKey::parse(last.cohort).grouping().name(),
          .x = std::move(x),
          .y = std::move(y)};
}

const Dataset* line_dataset(const ResultsView& view, const std::string& kind, const Line& line,
                            Properties keys) {
  keys.insert({{"system", line.system}, {"cohort", line.cohort}});
  const auto found = view.datasets(kind, keys);
  return found.empty() ? nullptr : found[0];
}

Trace line_trace(const Line& line, const Dataset& dataset, const std::vector<std::string>& columns) {
  return {.name = line.label, .pen = line.pen, .points = dataset_points(dataset, columns)};
}

Html trade_off_charts(const ResultsView& view, ChartList& charts, const std::vector<LineSet>& sets) {
  std::vector<Chart> list;
  std::vector<std::string> flawless;
  for (const auto& set : sets) {
    auto det = det_chart(view, set);
    auto roc = roc_chart(det, set);
    if (!fit_trade_off(det, roc)) {
      flawless.push_back(set.title);
      continue;
    }
    const auto dets = in_panels(det);
    const auto rocs = in_panels(roc);
    for (std::size_t panel = 0; panel < rocs.size(); ++panel) {
      if (!set.roc_only) list.push_back(dets[panel]);
      list.push_back(rocs[panel]);
    }
  }
  const auto note = around(listed(flawless),
                           "<p class=\"explain apart\">There is no DET or ROC for {}: the curves hold no "
                           "false non-match at all.</p>\n");
  if (!sets.empty() && sets[0].roc_only)
    return charts.add("The systems within each cohort", "ROC curves, as above. Higher is better.",
                      std::move(list)) += note;
  return charts.add(
             "The trade-off between the two errors",
             fmt::format(
                 "Lower is better in a DET (detection error trade-off), and higher in a ROC (receiver "
                 "operating characteristic). Lines join exactly counted points{}. A line "
                 "is thin where it rests on fewer than {} false matches. A DET cannot show an FNMR of zero.",
                 view.results().replicates > 0 ? ", and bands are their intervals" : "", steady_errors),
             std::move(list)) += note;
}

Html score_charts(const ResultsView& view, ChartList& charts, const std::vector<LineSet>& sets) {
  std::vector<Chart> list;
  for (const auto& set : sets) {
    extend(list, in_panels(density_chart(view, set), 2));
    extend(list, in_panels(threshold_chart(view, set), 2));
  }
  return charts.add(
      "Scores and thresholds",
      "Errors come from where mated and non-mated scores overlap. A stricter threshold lowers FMR and "
      "raises FNMR. A log axis cannot show a rate of zero.",
      std::move(list));
}

}  // namespace matchbench
