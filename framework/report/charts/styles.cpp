#include "report/charts/styles.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace matchbench {
namespace {

const std::vector<double> dashes_of_second_part{4, 3.5};

std::map<std::string, Pen> pens_of_key(const Chart& chart) {
  std::set<std::optional<Marker>> wanted;
  for (const auto& trace : chart.traces) wanted.insert(trace.pen.marker);
  std::map<std::string, Pen> pens;
  std::set<std::optional<Marker>> taken;
  for (const auto& trace : chart.traces) {
    if (!trace.in_key || !pens.emplace(trace.name, trace.pen).second) continue;
    if (taken.insert(trace.pen.marker).second) continue;
    for (std::size_t index = 0; index < distinct_pens; ++index) {
      if (!wanted.insert(nth_pen(index).marker).second) continue;
      pens[trace.name] = nth_pen(index);
      break;
    }
  }
  return pens;
}

}  // namespace

std::vector<TraceStyle> trace_styles(const Chart& chart) {
  const auto pens = pens_of_key(chart);
  const bool dashes_are_free =
      std::ranges::none_of(chart.traces, [](const Trace& trace) { return trace.dashed && trace.in_key; });
  const auto count = static_cast<double>(chart.traces.size());
  const double room = !chart.y.categories.empty() ? 0.8 : !chart.x.categories.empty() ? 0.2 : 0;
  std::vector<TraceStyle> styles;
  for (const auto& trace : chart.traces) {
    const Pen& pen = trace.in_key ? pens.at(trace.name) : trace.pen;
    const bool among_others = trace.in_key && pens.size() > 1;
    TraceStyle style{.colour = pen.colour, .line = trace.mark == Mark::curve || trace.mark == Mark::joined};
    if (trace.dashed) style.dashes = dashes_of_second_part;
    if (style.line && among_others && dashes_are_free) style.dashes = pen_dashes(pen);
    if (among_others) style.marker = pen.marker;
    if (trace.mark == Mark::joined || trace.mark == Mark::dots || (style.line && trace.points.size() == 1))
      style.marker = pen.marker.value_or(Marker::circle);
    if (among_others)
      style.offset = room * (static_cast<double>(styles.size()) - (count - 1) / 2) / (count + 1);
    styles.push_back(std::move(style));
  }
  return styles;
}

std::vector<KeyEntry> key_entries(const Chart& chart) {
  const auto styles = trace_styles(chart);
  std::vector<KeyEntry> names;
  std::vector<KeyEntry> parts;
  const auto add = [](std::vector<KeyEntry>& entries, const std::string& label, TraceStyle style) {
    if (std::ranges::count(entries, label, &KeyEntry::label) == 0)
      entries.push_back({label, std::move(style)});
  };
  for (std::size_t index = 0; index < styles.size(); ++index) {
    const Trace& trace = chart.traces[index];
    if (!trace.in_key) continue;
    TraceStyle style = styles[index];
    if (!trace.part.empty())
      add(parts, trace.part, {Pen{}.colour, std::exchange(style.dashes, {}), {}, true});
    add(names, trace.name, std::move(style));
  }
  if (names.size() == 1) {
    for (auto& part : parts) part.style.colour = names[0].style.colour;
    if (chart.title.find(names[0].label) != std::string::npos) names.clear();
  }
  names.insert(names.end(), parts.begin(), parts.end());
  return names;
}

}  // namespace matchbench
