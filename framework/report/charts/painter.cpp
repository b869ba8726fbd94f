#include "report/charts/painter.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "report/charts/layout.hpp"
#include "report/charts/readings.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

constexpr Ink grid_ink{0xDDE1E6, 0x343A42};
constexpr Ink axis_ink{0x8A9099, 0x7B828C};
constexpr Ink shade_ink{0xE9EBEE, 0x272C33};
constexpr double curve_width = 1.8;

using Polyline = std::vector<Spot>;

Ink style_ink(const TraceStyle& style) { return {style.colour, on_dark(style.colour)}; }

/// `corners` on a circle, the first of them `turn` of a full turn from the top, with a notch of `inner`
/// times the radius between each two.
Polyline marker_outline(Spot at, double radius, int corners, double turn, double inner = 0) {
  Polyline outline;
  for (int half = 0; half<2 * corners; half += inner> 0 ? 1 : 2) {
    const double angle = 2 * std::numbers::pi * (turn + 0.5 * half / corners);
    const double reach = half % 2 == 0 ? radius : inner * radius;
    outline.push_back({at.x + reach * std::sin(angle), at.y - reach * std::cos(angle)});
  }
  return outline;
}

SceneShape marker_shape(const TraceStyle& style, const Polyline& spots) {
  SceneShape shape{.ink = style_ink(style)};
  for (const Spot at : spots) {
    const auto add_strokes = [&](double turn) {
      const Polyline tips = marker_outline(at, 3.8, 4, turn);
      shape.runs.insert(shape.runs.end(), {{tips[0], tips[2]}, {tips[1], tips[3]}});
      shape.width = 2;
    };
    switch (style.marker.value_or(Marker::circle)) {
      case Marker::circle:
        shape.runs.push_back({at}), shape.width = 7;
        break;
      case Marker::square:
        shape.runs.push_back(marker_outline(at, 4.5, 4, 0.125));
        break;
      case Marker::triangle:
        shape.runs.push_back(marker_outline(at, 5, 3, 0));
        break;
      case Marker::diamond:
        shape.runs.push_back(marker_outline(at, 4.7, 4, 0));
        break;
      case Marker::inverted_triangle:
        shape.runs.push_back(marker_outline(at, 5, 3, 0.5));
        break;
      case Marker::plus:
        add_strokes(0);
        break;
      case Marker::cross:
        add_strokes(0.125);
        break;
      case Marker::star:
        shape.runs.push_back(marker_outline(at, 5.6, 5, 0, 0.45));
        break;
    }
  }
  return shape;
}

/// Without the spots that could not be told from the one before.
Polyline thinned_run(const Polyline& run) {
  Polyline kept;
  for (const Spot& spot : run) {
    if (kept.empty() || &spot == &run.back() ||
        std::hypot(spot.x - kept.back().x, spot.y - kept.back().y) > 0.4)
      kept.push_back(spot);
  }
  return kept;
}

/// Some of a curve's own spots, at about even steps along what is seen of it, the first `phase` of a step in.
Polyline spaced_spots(Polyline curve, const Box& plot, double phase) {
  constexpr double step = 85;
  std::erase_if(curve, [&](Spot spot) { return !plot.holds(spot); });
  Polyline spots;
  double to_go = phase * step;
  for (std::size_t index = 1; index < curve.size(); ++index) {
    to_go -= std::hypot(curve[index].x - curve[index - 1].x, curve[index].y - curve[index - 1].y);
    if (to_go > 0) continue;
    spots.push_back(curve[index]);
    to_go = std::max(to_go + step, step / 2);
  }
  if (spots.empty() && !curve.empty()) spots.push_back(curve.back());
  return spots;
}

class Painter {
 public:
  Painter(const Chart& chart, bool simulated) : chart_(chart), layout_(chart_layout(chart, simulated)) {
    const Box& plot = layout_.plot;
    scene = {.name = chart.name,
             .title = printable(chart.title),
             .width = layout_.width,
             .height = layout_.height,
             .clip = {plot.left, plot.top - 1, plot.width + 1, plot.height + 2},
             .labels = layout_.labels,
             .axes = reading_axes(chart)};
    if (chart.z.label.empty()) paint_axes();
    const auto styles = trace_styles(chart);
    for (std::size_t index = 0; index < styles.size(); ++index) {
      paint_trace(chart.traces[index], styles[index],
                  (static_cast<double>(index) + 0.5) / static_cast<double>(styles.size()));
    }
    // Bands lie behind every line.
    std::ranges::stable_partition(scene.data, [](const SceneShape& shape) { return shape.opacity < 1; });
    for (const auto& [start, style] : layout_.key) {
      const Spot end{start.x + key_sample_length, start.y};
      if (style.line) scene.front.push_back({{{start, end}}, style_ink(style), curve_width, 1, style.dashes});
      if (style.marker) scene.front.push_back(marker_shape(style, {{(start.x + end.x) / 2, end.y}}));
    }
  }

  Scene scene;

 private:
  void paint_axes() {
    const Box& plot = layout_.plot;
    if (const double end = layout_.across(chart_.unresolved_below);
        chart_.unresolved_below > 0 && end > plot.left) {
      const Box shade{plot.left, plot.top, std::min(end, plot.right()) - plot.left, plot.height};
      scene.back.push_back({{shade.corners()}, shade_ink});
      scene.labels.push_back({"not resolvable", {plot.left + 12, plot.bottom() - 6}, 0, {}, soft_ink, true});
    }
    SceneShape grid{.ink = grid_ink, .width = 0.7};
    SceneShape axes{
        {{{plot.left, plot.top}, {plot.left, plot.bottom()}, {plot.right(), plot.bottom()}}}, axis_ink, 1};
    for (const auto& tick : layout_.x.marks) {
      const double x = layout_.across(tick.value);
      grid.runs.push_back({{x, plot.top}, {x, plot.bottom()}});
      axes.runs.push_back({{x, plot.bottom()}, {x, plot.bottom() + 3}});
    }
    for (const auto& tick : layout_.y.marks) {
      if (tick.label.empty()) continue;
      const double y = layout_.down(tick.value);
      grid.runs.push_back({{plot.left, y}, {plot.right(), y}});
      axes.runs.push_back({{plot.left - 3, y}, {plot.left, y}});
    }
    scene.back.insert(scene.back.end(), {grid, axes});
  }

  void paint_trace(Trace trace, const TraceStyle& style, double phase) {
    std::erase_if(trace.points, [](const Point& point) { return !std::isfinite(point.x + point.y); });
    Polyline spots;
    for (const auto& point : trace.points) {
      spots.push_back({layout_.across(point.x + (layout_.y_runs_down ? 0 : style.offset)),
                       layout_.down(point.y + (layout_.y_runs_down ? style.offset : 0))});
    }
    switch (trace.mark) {
      case Mark::curve:
        paint_curve(trace, spots, style, phase);
        break;
      case Mark::joined:
      case Mark::dots:
        paint_estimates(trace, spots, style);
        break;
      case Mark::scatter:
        paint_scatter(spots, style);
        break;
      case Mark::bars:
        paint_bars(spots, style);
        break;
      case Mark::cells:
        paint_cells(trace, spots);
        break;
    }
    scene.traces.push_back(trace_readings(chart_, layout_, trace, spots));
  }

  void paint_curve(const Trace& trace, const Polyline& spots, const TraceStyle& style, double phase) {
    Polyline upper;
    Polyline lower;
    Polyline thin;
    Polyline steady;
    for (std::size_t index = 0; index < spots.size(); ++index) {
      const Point& point = trace.points[index];
      const Spot spot = spots[index];
      upper.push_back({spot.x, std::isnan(point.high) ? spot.y : layout_.down(point.high)});
      lower.push_back({spot.x, std::isnan(point.low) ? spot.y : layout_.down(point.low)});
      const bool is_thin = trace.thin_below > 0 && point.x < trace.thin_below * (1 - 1e-9);
      if (is_thin || (steady.empty() && !thin.empty())) thin.push_back(spot);
      if (!is_thin) steady.push_back(spot);
    }
    const Ink ink = style_ink(style);
    if (std::ranges::any_of(trace.points, [](const Point& point) { return point.low < point.high; })) {
      upper.insert(upper.end(), lower.rbegin(), lower.rend());
      scene.data.push_back({{thinned_run(upper)}, ink, 0, chart_.traces.size() > 4 ? 0.08 : 0.14});
    }
    if (!thin.empty()) scene.data.push_back({{thinned_run(thin)}, ink, 0.8, 1, style.dashes});
    if (!steady.empty()) scene.data.push_back({{thinned_run(steady)}, ink, curve_width, 1, style.dashes});
    if (style.marker) scene.front.push_back(marker_shape(style, spaced_spots(spots, layout_.plot, phase)));
  }

  void paint_estimates(const Trace& trace, Polyline spots, const TraceStyle& style) {
    if (style.line) scene.data.push_back({{spots}, style_ink(style), 1.5, 1, style.dashes});
    SceneShape intervals{.ink = style_ink(style), .width = 1.5};
    for (std::size_t index = 0; index < spots.size(); ++index) {
      const auto end = [&](double value) {
        const Spot spot = spots[index];
        if (std::isnan(value)) return spot;
        return trace.mark == Mark::dots ? Spot{layout_.across(value), spot.y}
                                        : Spot{spot.x, layout_.down(value)};
      };
      intervals.runs.push_back({end(trace.points[index].low), end(trace.points[index].high)});
    }
    scene.data.push_back(std::move(intervals));
    std::erase_if(spots, [&](Spot spot) { return !layout_.plot.holds(spot); });
    scene.front.push_back(marker_shape(style, spots));
  }

  /// The dots of one shape do not darken each other, so they are dealt out to a few.
  void paint_scatter(const Polyline& spots, const TraceStyle& style) {
    std::vector<SceneShape> layers(4, {.ink = style_ink(style), .width = 3.4, .opacity = 0.5});
    for (std::size_t index = 0; index < spots.size(); ++index)
      layers[index % layers.size()].runs.push_back({spots[index]});
    scene.data.insert(scene.data.end(), layers.begin(), layers.end());
  }

  void paint_bars(const Polyline& spots, const TraceStyle& style) {
    const double zero = layout_.across(0);
    const double half = 0.32 * std::abs(layout_.down(1) - layout_.down(0));
    for (const Spot spot : spots)
      scene.data.push_back({{Box{zero, spot.y - half, spot.x - zero, 2 * half}.corners()}, style_ink(style)});
  }

  void paint_cells(const Trace& trace, const Polyline& spots) {
    const double width = layout_.across(1) - layout_.across(0) - 1;
    const double height = layout_.down(1) - layout_.down(0) - 1;
    constexpr Font font{11.5};
    const bool labelled = std::ranges::all_of(
        trace.points, [&](const Point& point) { return text_width(percent_text(point.z, 2), font) < width; });
    for (std::size_t index = 0; index < spots.size(); ++index) {
      const auto [x, y] = spots[index];
      const double value = trace.points[index].z;
      const double share = layout_.z.share(value);
      const auto colour =
          value > 0 || chart_.z.scale == Scale::linear ? heat_colour(share) : empty_cell_colour;
      scene.back.push_back({{Box{x - width / 2, y - height / 2, width, height}.corners()}, {colour, colour}});
      const std::uint32_t text = share > 0.6 ? 0xFFFFFF : 0;
      if (labelled) scene.labels.push_back({percent_text(value, 2), {x, y + 4}, 0.5, font, {text, text}});
    }
    // Each strip of the scale covers all above it, so that no seams show.
    constexpr int strips = 48;
    for (int strip = 0; strip < strips; ++strip) {
      Box rest = layout_.colour_bar;
      rest.height *= 1 - static_cast<double>(strip) / strips;
      const auto colour = heat_colour((strip + 0.5) / strips);
      scene.back.push_back({{rest.corners()}, {colour, colour}});
    }
  }

  const Chart& chart_;
  ChartLayout layout_;
};

}  // namespace

Scene chart_scene(const Chart& chart, bool simulated) { return Painter(chart, simulated).scene; }

std::uint32_t heat_colour(double share) {
  constexpr std::array<std::uint32_t, 4> ramp{0xEEF4FA, 0x9ECAE1, 0x2B7BBA, 0x08306B};
  const double place = std::clamp(share, 0.0, 0.9999) * (ramp.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return mixed_colour(ramp.at(below), ramp.at(below + 1), place - std::floor(place));
}

}  // namespace matchbench
