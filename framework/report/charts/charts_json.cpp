#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "report/charts/drawing.hpp"
#include "report/charts/layout.hpp"
#include "report/charts/painter.hpp"

namespace matchbench {
namespace {

template <class Enum>
const char* name_among(std::initializer_list<const char*> names, Enum value) {
  return std::data(names)[static_cast<std::size_t>(value)];
}

std::string colour_code(std::uint32_t colour) { return fmt::format("#{:06x}", colour); }

nlohmann::json axis_json(const Axis& axis, const Ticks& ticks) {
  nlohmann::json json{{"label", axis.label},
                      {"scale", name_among({"linear", "log", "probit"}, axis.scale)},
                      {"percent", axis.percent},
                      {"categories", !axis.categories.empty()},
                      {"range", {ticks.low, ticks.high}},
                      {"ticks", nlohmann::json::array()}};
  for (const auto& [value, label] : ticks.marks)
    json["ticks"].push_back({{"value", value}, {"label", label}});
  return json;
}

nlohmann::json style_json(const std::string& label, const TraceStyle& style) {
  nlohmann::json json{{"label", label},
                      {"colour", colour_code(style.colour)},
                      {"line", style.line},
                      {"dash", style.dashes},
                      {"marker", nullptr}};
  if (style.marker) {
    json["marker"] =
        name_among({"circle", "square", "triangle", "diamond", "inverted_triangle", "plus", "cross", "star"},
                   *style.marker);
  }
  return json;
}

nlohmann::json trace_json(const Trace& trace, const TraceStyle& style) {
  auto json = style_json(trace.name, style);
  json.update({{"part", trace.part},
               {"mark", name_among({"curve", "joined", "dots", "scatter", "bars", "cells"}, trace.mark)},
               {"offset", style.offset},
               {"thin_below", trace.thin_below}});
  const auto add_column = [&](const char* name, double Point::*coordinate) {
    auto& column = json[name] = nlohmann::json::array();
    for (const auto& point : trace.points) column.push_back(point.*coordinate);
  };
  add_column("x", &Point::x), add_column("y", &Point::y);
  add_column("low", &Point::low), add_column("high", &Point::high);
  if (trace.mark == Mark::cells) add_column("z", &Point::z);
  return json;
}

nlohmann::json chart_json(const Chart& chart, bool simulated) {
  const auto layout = chart_layout(chart, simulated);
  nlohmann::json json{{"name", chart.name},
                      {"title", chart.title},
                      {"kind", chart.kind},
                      {"system", chart.system},
                      {"grouping", chart.grouping},
                      {"simulated", simulated && chart.from_scores},
                      {"unresolved_below", chart.unresolved_below},
                      {"size", {layout.width, layout.height}},
                      {"x", axis_json(chart.x, layout.x)},
                      {"y", axis_json(chart.y, layout.y)},
                      {"series", nlohmann::json::array()},
                      {"key", nlohmann::json::array()}};
  if (!chart.z.label.empty()) {
    auto& z = json["z"] = axis_json(chart.z, layout.z);
    for (const double third : {0, 1, 2, 3}) z["colours"].push_back(colour_code(heat_colour(third / 3)));
    z["zero_colour"] = colour_code(empty_cell_colour);
  }
  const auto styles = trace_styles(chart);
  for (std::size_t index = 0; index < styles.size(); ++index)
    json["series"].push_back(trace_json(chart.traces[index], styles[index]));
  for (const auto& [label, style] : key_entries(chart)) json["key"].push_back(style_json(label, style));
  return json;
}

}  // namespace

std::string charts_json(std::span<const Chart> charts, bool simulated) {
  auto list = nlohmann::json::array();
  for (const auto& chart : charts) list.push_back(chart_json(chart, simulated));
  return list.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace matchbench
