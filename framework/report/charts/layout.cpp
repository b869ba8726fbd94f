#include "report/charts/layout.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace matchbench {
namespace {

using Lines = std::vector<std::string>;

constexpr double text_line = 14;
constexpr double chart_edge = 4;
constexpr double tick_gap = 7;
constexpr double widest_category = 140;
constexpr Font title_font{13, true};
constexpr Ink caution_ink{0x8A5A00, 0xE8B84A};

double lines_height(const Lines& lines) { return text_line * static_cast<double>(lines.size()); }

double lines_width(const Lines& lines, Font font = {}) {
  double width = 0;
  for (const auto& line : lines) width = std::max(width, text_width(line, font));
  return width;
}

/// Each tick's label, with the most room that one of them takes.
struct TickLabels {
  TickLabels(const Ticks& ticks, double most_width, std::size_t most_lines) {
    for (const auto& tick : ticks.marks) {
      each.push_back(wrapped_text(tick.label, most_width, most_lines));
      width = std::max(width, lines_width(each.back()));
      height = std::max(height, lines_height(each.back()));
    }
  }

  std::vector<Lines> each;
  double width = 0, height = text_line;
};

/// What an axis must hold: the points, and their intervals where those run along it.
std::vector<double> values_along(const Chart& chart, double Point::*coordinate) {
  std::vector<double> values;
  for (const auto& trace : chart.traces) {
    const auto spread = trace.mark == Mark::dots    ? &Point::x
                        : trace.mark == Mark::cells ? &Point::z
                                                    : &Point::y;
    for (const auto& point : trace.points) {
      values.push_back(point.*coordinate);
      if (coordinate == spread) values.insert(values.end(), {point.low, point.high});
    }
  }
  return values;
}

/// Works from the top down; `layout.height` is how far it has come.
class Arranger {
 public:
  Arranger(const Chart& chart, bool simulated) : chart_(chart), key_(key_entries(chart)) {
    layout.y_runs_down = !chart.y.categories.empty();
    fit_height();
    fit_width();
    add_title(simulated && chart.from_scores);
    layout.plot.top = layout.height;
    add_y_axis();
    if (is_heat_map()) add_colour_bar();
    add_x_axis();
    add_key();
    layout.height = std::ceil(layout.height + chart_edge);
  }

  ChartLayout layout;

 private:
  bool is_heat_map() const { return !chart_.z.label.empty(); }

  TickLabels y_labels() const { return {layout.y, widest_category, is_heat_map() ? 1U : 3U}; }

  void fit_height() {
    double& height = layout.plot.height = 230;
    layout.y = axis_ticks(chart_.y, values_along(chart_, &Point::y), height, AxisDirection::upright);
    if (const auto rows = static_cast<double>(chart_.y.categories.size()); rows > 0) {
      const double row =
          is_heat_map() ? std::min(height / rows, 56.0) : 20 + 8 * static_cast<double>(key_.size());
      height = std::max(rows * std::max(row, y_labels().height + (is_heat_map() ? 0 : 5)),
                        chart_.y.label.empty() ? 56.0 : 120.0);
    }
    y_title_ = wrapped_text(chart_.y.label, height + 10, 3);
  }

  void fit_width() {
    Box& plot = layout.plot;
    plot.left =
        chart_edge + (y_title_.empty() ? 0 : lines_height(y_title_) + 5) + y_labels().width + tick_gap;
    double right = 10;
    if (is_heat_map()) {
      layout.z = axis_ticks(chart_.z, values_along(chart_, &Point::z), plot.height, AxisDirection::upright);
      right = 26 + TickLabels(layout.z, widest_category, 1).width + chart_edge;
    }
    const auto columns = static_cast<double>(chart_.x.categories.size());
    layout.width = std::ceil(std::max(usual_chart_width, plot.left + text_line * columns + right));
    // The labels at the ends of the axis may overhang, which narrows it, which may change the labels.
    const auto values = values_along(chart_, &Point::x);
    for (bool narrowed = true; narrowed;) {
      plot.width = layout.width - plot.left - right;
      layout.x = axis_ticks(chart_.x, values, plot.width, AxisDirection::level);
      narrowed = false;
      if (columns > 0) break;
      for (const auto& tick : layout.x.marks) {
        const double half = text_width(tick.label) / 2;
        if (layout.across(tick.value) + half > layout.width) right = half + 1, narrowed = true;
        if (layout.across(tick.value) < half) plot.left = half + 1, narrowed = true;
      }
    }
  }

  /// Stacks lines about the middle that `like.at` gives: downwards, or to the right if they are upright.
  void add_lines(const Lines& lines, SceneLabel like) {
    double& place = like.upright ? like.at.x : like.at.y;
    place += 0.35 * like.font.size - (lines_height(lines) - text_line) / 2;
    for (const auto& line : lines) {
      like.text = line;
      layout.labels.push_back(like);
      place += text_line;
    }
  }

  void add_title(bool simulated) {
    layout.height = chart_edge;
    for (const auto& line : wrapped_text(chart_.title, 0.97 * layout.width - chart_edge, 3, title_font)) {
      layout.labels.push_back({line, {chart_edge, layout.height + 12}, 0, title_font});
      layout.height += 16;
    }
    if (simulated) {
      layout.labels.push_back(
          {"Simulated data", {layout.plot.right(), layout.height + 11}, 1, {}, caution_ink});
    }
    layout.height += simulated ? 18 : 12;
  }

  void add_y_axis() {
    const Box& plot = layout.plot;
    add_lines(y_title_, {.at = {chart_edge + lines_height(y_title_) / 2, plot.top + plot.height / 2},
                         .anchor = 0.5,
                         .upright = true});
    const auto labels = y_labels();
    for (std::size_t index = 0; index < labels.each.size(); ++index) {
      const Spot at{plot.left - tick_gap, layout.down(layout.y.marks[index].value)};
      add_lines(labels.each[index], {.at = at, .anchor = 1, .ink = layout.y_runs_down ? Ink{} : soft_ink});
    }
  }

  void add_colour_bar() {
    const Box& bar = layout.colour_bar = {layout.plot.right() + 10, layout.plot.top, 10, layout.plot.height};
    for (const auto& tick : layout.z.marks) {
      add_lines(
          {tick.label},
          {.at = {bar.right() + 6, bar.bottom() - layout.z.share(tick.value) * bar.height}, .ink = soft_ink});
    }
  }

  void add_x_axis() {
    const Box& plot = layout.plot;
    const auto columns = static_cast<double>(chart_.x.categories.size());
    const double column = columns > 0 ? plot.width / columns - 4 : layout.width;
    // Categories stand upright once a word would have to be broken.
    const bool upright = !words_fit(column);
    const TickLabels labels(layout.x, upright ? widest_category : column, upright ? 1 : 3);
    const double top = plot.bottom() + tick_gap;
    for (std::size_t index = 0; index < labels.each.size(); ++index) {
      const Lines& lines = labels.each[index];
      add_lines(lines, {.at = {layout.across(layout.x.marks[index].value),
                               top + (upright ? 0 : lines_height(lines) / 2)},
                        .anchor = upright ? 1 : 0.5,
                        .ink = columns > 0 ? Ink{} : soft_ink,
                        .upright = upright});
    }
    layout.height = top + (upright ? labels.width : labels.height) + 3;
    const auto title = wrapped_text(chart_.x.label, 0.97 * layout.width - 2 * chart_edge, 3);
    const double middle =
        std::min(plot.left + plot.width / 2, layout.width - chart_edge - lines_width(title) / 2);
    add_lines(title, {.at = {middle, layout.height + lines_height(title) / 2}, .anchor = 0.5});
    layout.height += lines_height(title);
  }

  bool words_fit(double width) const {
    return std::ranges::all_of(chart_.x.categories, [&](const std::string& label) {
      return join(wrapped_text(label, width, 3), " ") == label;
    });
  }

  /// In columns of equal width, filled downwards.
  void add_key() {
    if (key_.empty()) return;
    constexpr double before_label = key_sample_length + 5;
    constexpr double between = 12;
    const double room = layout.width - 2 * chart_edge;
    std::vector<Lines> labels;
    double column = 0;
    for (const auto& entry : key_) {
      labels.push_back(wrapped_text(entry.label, room - before_label - between, 2));
      column = std::max(column, before_label + lines_width(labels.back()) + between);
    }
    const auto count = static_cast<double>(key_.size());
    const double rows = std::ceil(count / std::max(1.0, std::floor((room + between) / column)));
    const double top = layout.height + 6;
    Spot next{(layout.width + between - std::ceil(count / rows) * column) / 2, top};
    for (std::size_t index = 0; index < key_.size(); ++index) {
      const double middle = next.y + lines_height(labels[index]) / 2;
      layout.key.push_back({{next.x, middle}, key_[index].style});
      add_lines(labels[index], {.at = {next.x + before_label, middle}});
      next.y += lines_height(labels[index]) + 3;
      layout.height = std::max(layout.height, next.y);
      if ((index + 1) % static_cast<std::size_t>(rows) == 0) next = {next.x + column, top};
    }
  }

  const Chart& chart_;
  std::vector<KeyEntry> key_;
  Lines y_title_;
};

}  // namespace

ChartLayout chart_layout(const Chart& chart, bool simulated) { return Arranger(chart, simulated).layout; }

}  // namespace matchbench
