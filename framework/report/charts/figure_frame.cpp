#include "report/charts/figure_frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "base/text.hpp"
#include "report/wording/wording.hpp"
#include "stats/intervals.hpp"

namespace matchbench {
namespace {

constexpr double letter_width = 6.9;
constexpr double line_height = 19;
constexpr double title_height = 40;

double widest_label(const std::vector<std::string>& labels) {
  std::size_t letters = 0;
  for (const auto& label : labels) letters = std::max(letters, letter_count(label));
  return static_cast<double>(std::min(letters, longest_label)) * letter_width;
}

/// An axis's range and labelled ticks, as places along it.
struct Ticks {
  double low, high;
  std::vector<double> places;
  std::vector<std::string> labels;
};

/// The pixels that a label takes along its axis, with a gap.
double tick_room(const std::string& label, bool level) {
  return level ? widest_label({label}) + 10 : 1.3 * line_height;
}

/// Round values on a log or probit axis, the roundest first, as far as their labels have room.
Ticks uneven_ticks(const Axis& axis, double length, bool level) {
  Ticks ticks{axis_place(axis, axis.low), axis_place(axis, axis.high)};
  const auto offer = [&](double value) {
    const double place = axis_place(axis, value);
    if (place < ticks.low - 1e-9 || place > ticks.high + 1e-9 || (axis.scale == Scale::probit && value >= 1))
      return;
    const auto label = axis.percent ? short_percent(value) : number_text(value);
    for (std::size_t other = 0; other < ticks.places.size(); ++other) {
      const double apart = std::abs(ticks.places[other] - place) / (ticks.high - ticks.low) * length;
      if (2 * apart < tick_room(label, level) + tick_room(ticks.labels[other], level)) return;
    }
    ticks.places.push_back(place);
    ticks.labels.push_back(label);
  };
  const auto offer_decades = [&](double lead) {
    for (int power = 12; power >= -14; --power) offer(lead * std::pow(10, power));
  };
  offer_decades(1);
  if (axis.scale == Scale::probit) {
    for (const double value : {0.5, 0.9, 0.99, 0.3, 0.7}) offer(value);
  }
  if (axis.high < 40 * axis.low) {
    offer_decades(2), offer_decades(5);
  } else if (axis.high < 600 * axis.low) {
    offer_decades(3);
  }
  return ticks;
}

/// The finest round step whose labels have room. An end that is not given is rounded outwards.
Ticks even_ticks(const Axis& axis, std::vector<double> values, double length, bool level) {
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  double low = axis_place(axis, std::isnan(axis.low) ? std::ranges::min(values) : axis.low);
  double high = axis_place(axis, std::isnan(axis.high) ? std::ranges::max(values) : axis.high);
  if (!(high - low > 1e-7 * std::abs(low))) {
    const double margin = low == 0 ? 1 : std::abs(low) / 100;
    if (std::isnan(axis.low)) low -= margin;
    high = std::max(high, low) + margin;
  }
  const double decade = std::pow(10, std::floor(std::log10(high / 8 - low / 8)));
  Ticks ticks{};
  for (const double lead : {1, 2, 5, 10, 20, 50}) {
    const double step = lead * decade;
    ticks = {std::isnan(axis.low) ? std::floor(low / step + 1e-6) * step : low,
             std::isnan(axis.high) ? std::ceil(high / step - 1e-6) * step : high};
    const int digits = std::clamp(-static_cast<int>(std::floor(std::log10(step) + 1e-9)), 0, 99);
    const double first = std::ceil(ticks.low / step - 1e-6);
    for (int index = 0; index < 10 && (first + index) * step <= ticks.high + step / 1e6; ++index) {
      const double place = ticks.places.emplace_back((first + index) * step);
      const auto number =
          digits == 0 || digits > 8 ? number_text(place, 8) : fmt::format("{:.{}f}", place, digits);
      ticks.labels.push_back(number + (axis.percent ? "%" : ""));
    }
    const double apart = step / (ticks.high - ticks.low) * length;
    const auto fits = [&](const std::string& label) { return tick_room(label, level) + 6 <= apart; };
    if (ticks.places.size() <= 8 && std::ranges::all_of(ticks.labels, fits)) break;
  }
  return ticks;
}

/// `length` is in pixels.
Ticks axis_ticks(const Chart& figure, const Axis& axis, double length) {
  const bool level = &axis == &figure.x;
  if (!axis.categories.empty()) {
    const double end = static_cast<double>(axis.categories.size()) - 0.5;
    Ticks ticks{level ? -0.5 : end, level ? end : -0.5, {}, axis.categories};
    while (ticks.places.size() < ticks.labels.size())
      ticks.places.push_back(static_cast<double>(ticks.places.size()));
    return ticks;
  }
  if (axis.scale != Scale::linear) return uneven_ticks(axis, length, level);
  std::vector<double> values;
  for (const auto& trace : figure.traces) {
    for (const auto& point : trace.points) {
      values.push_back(level ? point.x : point.y);
      if (level == (trace.mark == Mark::dots)) values.insert(values.end(), {point.low, point.high});
    }
  }
  return even_ticks(axis, values, length, level);
}

/// `name` is x, y or cb.
std::string tick_commands(const char* name, const Ticks& ticks) {
  std::vector<std::string> items;
  for (std::size_t index = 0; index < ticks.places.size(); ++index) {
    if (ticks.labels[index].empty()) continue;
    // A tick's label is also a printf format.
    const auto label = replaced(printable(ticks.labels[index], longest_label), "%", "%%");
    items.push_back(fmt::format("{} {:.17e}", gnuplot_string(label), ticks.places[index]));
  }
  return fmt::format("set {0}range [{1:.17e}:{2:.17e}]\nset {0}tics ({3})\n", name, ticks.low, ticks.high,
                     join(items, ", "));
}

/// Margins are set outright, so that both formats have the same ones. Sizes are in pixels.
struct FigureLayout {
  FigureLayout(const Chart& figure, const std::vector<std::string>& key) {
    const bool heat = !figure.z.label.empty();
    const auto rows = static_cast<double>(figure.y.categories.size());
    const double row = heat ? std::clamp(250 / rows, 12.0, 60.0) : 20 + 9 * static_cast<double>(key.size());
    plot_height = rows > 0 ? std::max(rows * row, 60.0) : 255;
    plot_height = std::max(plot_height, 6.2 * static_cast<double>(letter_count(figure.y.label)) - 20);
    small = heat && rows > 12;
    const double scale = small ? 0.82 : 1;
    y = axis_ticks(figure, figure.y, plot_height);
    left = std::max(scale * widest_label(y.labels), 30.0) + (figure.y.label.empty() ? 22 : 44);
    right = heat ? 92 : 32;
    width = std::max(usual_figure_width, left + right + 13 * static_cast<double>(figure.x.categories.size()));
    x = axis_ticks(figure, figure.x, plot_width());
    upright = (widest_label(figure.x.categories) + 4) * static_cast<double>(figure.x.categories.size()) >
              plot_width();
    // gnuplot allows 0.7 em for each letter of a key.
    const double columns = std::floor((width - 20) / (widest_label(key) * 1.22 + 52));
    key_rows = std::ceil(static_cast<double>(key.size()) / columns);
    key_height = key_rows * line_height + 4;
    bottom = key_height + 36 + (upright ? scale * widest_label(x.labels) + 4 : 16);
    height = title_height + plot_height + bottom;
  }

  [[nodiscard]] double plot_width() const { return width - left - right; }
  [[nodiscard]] std::string at(double across, double up) const {
    return fmt::format("screen {:.5f}, screen {:.5f}", across / width, up / height);
  }

  Ticks x{}, y{};
  double left, right, bottom, plot_height, key_rows, key_height, width, height;
  bool small, upright;
};

std::string heat_map_commands(const Chart& figure, const FigureLayout& layout) {
  return tick_commands("cb", axis_ticks(figure, figure.z, layout.plot_height)) +
         fmt::format(
             "unset grid\nunset border\nset tics scale 0\n"
             "set palette defined (0 '#eef4fa', 1 '#9ecae1', 2 '#2b7bba', 3 '#08306b')\n"
             "set colorbox user origin {} size {} noborder\n",
             layout.at(layout.width - layout.right + 10, layout.bottom), layout.at(10, layout.plot_height));
}

constexpr auto figure_style = R"(reset
set border 3 lc rgb '#8a9099'
set tics nomirror out scale 0.4 tc rgb '#3a3f47'
set grid lt 1 lw 0.7 lc rgb '#dde1e6'
set errorbars 0
set clip two
)";

}  // namespace

FigureFrame figure_frame(const Chart& figure, bool simulated) {
  std::vector<std::string> key;
  for (const auto& entry : key_entries(figure)) key.push_back(entry.name);
  const FigureLayout layout(figure, key);
  auto text = figure_style + tick_commands("x", layout.x) + tick_commands("y", layout.y);
  text += fmt::format("set margins at screen {}, at screen {}, at screen {}, at screen {}\n",
                      layout.left / layout.width, 1 - layout.right / layout.width,
                      layout.bottom / layout.height, 1 - title_height / layout.height);
  text += fmt::format(
      "set key at {} center top vertical maxrows {} Left reverse samplen 1.6 spacing key_spacing\n",
      layout.at(layout.width / 2, layout.key_height), std::max(layout.key_rows, 1.0));
  text += layout.upright ? "set xtics rotate by 90 right\n" : "set xtics offset 0, 0.3\n";
  if (layout.small) text += "set xtics font small_font\nset ytics font small_font\n";
  if (!figure.z.label.empty()) text += heat_map_commands(figure, layout);

  const auto label = [&](std::string_view words, double across, double up, std::string_view style) {
    text += fmt::format("set label {} at {} front {}\n", gnuplot_string(words), layout.at(across, up), style);
  };
  const double middle = layout.bottom + layout.plot_height / 2;
  label(figure.title, 6, layout.height - 12, "font title_font");
  label(figure.x.label,
        std::min(layout.left + layout.plot_width() / 2,
                 layout.width - 3.3 * static_cast<double>(letter_count(figure.x.label))),
        layout.key_height + 15, "center");
  label(figure.y.label, 12, middle, "center rotate");
  if (simulated && figure.from_scores) {
    label("Simulated data", layout.width - layout.right, layout.height - title_height + 10,
          "right font small_font tc rgb '#8a5a00'");
  }
  if (figure.unresolved_below > 0) {
    text += fmt::format(
        "set object rect from graph 0, graph 0 to first {}, graph 1 behind fc rgb '#e9ebee' fs solid "
        "noborder\n",
        axis_place(figure.x, figure.unresolved_below));
    label("not resolvable", layout.left + 9, middle, "center rotate font small_font tc rgb '#5c636e'");
  }
  return {text, layout.width, layout.height};
}

std::string gnuplot_string(std::string_view text, std::size_t width) {
  auto line = printable(text, width);
  // Its SVG writer leaves these two unescaped. A zero-width space breaks them up.
  line = replaced(replaced(line, "&#", "&\u200B#"), "]]>", "]]\u200B>");
  std::string quoted = "\"";
  for (const char letter : line) {
    const auto byte = static_cast<unsigned char>(letter);
    quoted += std::isalnum(byte) != 0 || byte == ' ' ? std::string(1, letter) : fmt::format("\\{:04o}", byte);
  }
  return quoted + '"';
}

double axis_place(const Axis& axis, double value) {
  if (!std::isfinite(value)) return undefined;
  if (axis.scale == Scale::linear) return axis.percent ? 100 * value : value;
  if (axis.scale == Scale::log) return std::log10(std::max(value, 1e-15));
  const double level = 2 * std::clamp(value, 1e-15, 1 - 1e-15) - 1;
  return level == 0 ? 0 : std::copysign(normal_quantile(std::abs(level)), level);
}

std::vector<Trace> key_entries(const Chart& figure) {
  std::vector<Trace> entries;
  for (const auto& trace : figure.traces) {
    const bool named = std::ranges::count(entries, trace.name, &Trace::name) > 0;
    if (!trace.in_key || named) continue;
    entries.push_back({.name = trace.name,
                       .mark = trace.mark,
                       .pen = trace.pen,
                       .dashed = trace.dashed && trace.part.empty()});
  }
  const Pen pen = entries.size() == 1 ? entries[0].pen : Pen{};
  if (entries.size() == 1 && figure.title.find(entries[0].name) != std::string::npos) entries.clear();
  for (const auto& trace : figure.traces) {
    if (!trace.in_key || trace.part.empty() || std::ranges::count(entries, trace.part, &Trace::name) > 0)
      continue;
    entries.push_back({.name = trace.part, .pen = pen, .dashed = trace.dashed});
  }
  return entries;
}

}  // namespace matchbench
