// A figure as gnuplot's commands.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "report/charts/figure_frame.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// Columns: x, y, low, high and z, as places along the axes.
std::string trace_data(const Chart& figure, const Trace& trace, std::size_t index) {
  const Axis& spread = trace.mark == Mark::dots ? figure.x : figure.y;
  auto text = fmt::format("$d{} << END\n", index);
  // Traces that share categories stand a little apart in each.
  const auto count = static_cast<double>(figure.traces.size());
  const double shift = trace.in_key ? (static_cast<double>(index) - (count - 1) / 2) / (count + 1) : 0;
  for (const auto& point : trace.points) {
    const double x = axis_place(figure.x, point.x) + (figure.x.categories.empty() ? 0 : 0.2 * shift);
    const double y = axis_place(figure.y, point.y) + (figure.y.categories.empty() ? 0 : 0.8 * shift);
    if (std::isnan(x) || std::isnan(y)) continue;
    const auto end = [&](double value) {
      const double place = axis_place(spread, value);
      return std::isnan(place) ? (trace.mark == Mark::dots ? x : y) : place;
    };
    text += fmt::format("{:.9g} {:.9g} {:.9g} {:.9g}", x, y, end(point.low), end(point.high));
    if (trace.mark == Mark::cells) {
      text += fmt::format(" {:.6g} \"{}\"", axis_place(figure.z, point.z), percent_text(point.z, 2));
    }
    text += '\n';
  }
  return text + "END\n";
}

const char* dash_type(const Trace& trace) { return trace.dashed ? "(4,5)" : "solid"; }

struct PlotClauses {
  std::vector<std::string> back, front;
};

void add_curve_clauses(const Chart& figure, const Trace& trace, const std::string& data, PlotClauses& plot) {
  const auto line = fmt::format("lc rgb {} dt {} notitle", trace.pen.colour, dash_type(trace));
  if (std::ranges::any_of(trace.points, [](const Point& point) { return point.low < point.high; })) {
    plot.back.push_back(
        fmt::format("{} u 1:3:4 w filledcurves fc rgb {} fs transparent solid {} noborder notitle", data,
                    trace.pen.colour, figure.traces.size() > 4 ? 0.07 : 0.13));
  }
  if (trace.thin_below > 0) {
    const double from = axis_place(figure.x, trace.thin_below);
    plot.front.push_back(fmt::format("{} u 1:2 w lines lw 0.9 {}", data, line));
    plot.front.push_back(
        fmt::format("{} u 1:($1 >= {} ? $2 : NaN) w lines lw 2.2 {}", data, from - 1e-7, line));
  } else {
    plot.front.push_back(fmt::format("{} u 1:2 w {} lw 1.8 {}", data,
                                     trace.points.size() == 1 ? "linespoints pt 7" : "lines", line));
  }
}

void add_trace_clauses(const Chart& figure, std::size_t index, PlotClauses& plot) {
  const auto& trace = figure.traces[index];
  const auto data = fmt::format("$d{}", index);
  const auto pen = fmt::format("lc rgb {} pt {} ps symbol_size", trace.pen.colour, trace.pen.symbol);
  const auto add = [&](const std::string& columns, const std::string& style) {
    plot.front.push_back(fmt::format("{} u {} w {} notitle", data, columns, style));
  };
  if (trace.mark == Mark::curve) {
    add_curve_clauses(figure, trace, data, plot);
  } else if (trace.mark == Mark::joined) {
    add("1:2", fmt::format("lines lw 1.6 lc rgb {}", trace.pen.colour));
    add("1:2:3:4", "yerrorbars lw 1.6 " + pen);
  } else if (trace.mark == Mark::dots) {
    add("1:2:3:4", "xerrorbars lw 1.6 " + pen);
  } else if (trace.mark == Mark::scatter) {
    add("1:2", fmt::format("points lc rgb {} pt 7 ps 0.5*symbol_size", 0x70000000 | trace.pen.colour));
  } else if (trace.mark == Mark::bars) {
    add("1:2:(0):1:($2-0.32):($2+0.32)",
        fmt::format("boxxyerror fc rgb {} fs solid noborder", trace.pen.colour));
  } else {
    add("1:2:(0.48):(0.48)", "boxxyerror fc rgb '#e2e2e2' fs solid noborder");
    add("1:($5 > -15 ? $2 : NaN):(0.48):(0.48):5", "boxxyerror fc palette fs solid noborder");
    const double dark = (axis_place(figure.z, figure.z.low) + axis_place(figure.z, figure.z.high)) / 2;
    if (figure.x.categories.size() <= 6) {
      add(fmt::format("1:2:(strcol(6)):($5 > {} ? 0xFFFFFF : 0)", dark),
          "labels tc rgb variable font small_font");
    }
  }
}

std::string key_clause(const Trace& entry) {
  const auto style = entry.mark == Mark::curve ? fmt::format("lines lw 2.2 dt {}", dash_type(entry))
                                               : fmt::format("points pt {} ps symbol_size", entry.pen.symbol);
  return fmt::format("keyentry w {} lc rgb {} title {}", style, entry.pen.colour,
                     gnuplot_string(entry.name, longest_label));
}

}  // namespace

std::string figure_script(const Chart& figure, std::size_t number, bool simulated) {
  const auto frame = figure_frame(figure, simulated);
  std::string script = "set encoding utf8\nsmall_font = 'Arial,11'; title_font = 'Arial Bold,14'\n";
  PlotClauses plot;
  for (std::size_t index = 0; index < figure.traces.size(); ++index) {
    script += trace_data(figure, figure.traces[index], index);
    add_trace_clauses(figure, index, plot);
  }
  plot.back.insert(plot.back.end(), plot.front.begin(), plot.front.end());
  for (const auto& entry : key_entries(figure)) plot.back.push_back(key_clause(entry));
  const auto draw = [&](const std::string& terminal, const char* extension, double symbol_size,
                        double key_spacing) {
    script += fmt::format(
        "set terminal {} noenhanced rounded font 'Arial,13' background 'white'\n"
        "symbol_size = {}; key_spacing = {}\nset output '{}.{}'\n{}plot {}\nunset output\n",
        terminal, symbol_size, key_spacing, number, extension, frame.commands, join(plot.back, ", "));
  };
  draw(fmt::format("svg size {:.0f},{:.0f} dynamic", frame.width, frame.height), "svg", 0.85, 1);
  draw(fmt::format("pdfcairo size {}in,{}in linewidth 1.3 dashlength 2", frame.width / 96, frame.height / 96),
       "pdf", 0.65, 1.3);
  return script;
}

}  // namespace matchbench
