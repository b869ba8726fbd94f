#include "report/charts/layout.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "report/charts/drawing.hpp"
#include "report/charts/painter.hpp"

using namespace matchbench;

namespace {

Box label_box(const SceneLabel& label) {
  const double length = text_width(label.text, label.font);
  const double size = label.font.size;
  if (label.upright)
    return {label.at.x - 0.75 * size, label.at.y - (1 - label.anchor) * length, size, length};
  return {label.at.x - label.anchor * length, label.at.y - 0.75 * size, length, size};
}

bool boxes_meet(const Box& one, const Box& other) {
  return one.left < other.right() && other.left < one.right() && one.top < other.bottom() &&
         other.top < one.bottom();
}

/// `count` names that start with `words`, in the key, down the side, or on both sides of a heat map.
Chart chart_of(Mark mark, std::size_t count, const std::string& words) {
  Chart chart{.name = "a", .title = words, .x = {words}, .y = {words}};
  if (mark == Mark::curve) chart.x = {words, Scale::probit, true, 1e-9, 0.5};
  if (mark == Mark::cells) chart.z = {"FMR", Scale::log, true, 1e-6, 1e-2};
  for (std::size_t index = 0; index < count; ++index) {
    const auto name = words + std::to_string(index);
    const auto place = static_cast<double>(index);
    if (mark == Mark::dots || mark == Mark::cells) chart.y.categories.push_back(name);
    if (mark == Mark::joined || mark == Mark::cells) chart.x.categories.push_back(name);
    chart.traces.push_back({.name = name,
                            .mark = mark,
                            .pen = nth_pen(index),
                            .points = {{place, place, undefined, undefined, 1e-3}},
                            .in_key = chart.y.categories.empty()});
  }
  return chart;
}

}  // namespace

TEST_CASE("text is as wide as in Helvetica") {
  // From Adobe's metrics, in thousandths of the size.
  CHECK(text_width("Wi1%", {1000}) == Approx(944 + 222 + 556 + 889).margin(2));
}

TEST_CASE("text wraps at spaces, then at joints, and loses only its middle") {
  using Lines = std::vector<std::string>;
  CHECK(wrapped_text("east_asian raters", 70, 3) == Lines{"east_asian", "raters"});
  CHECK(wrapped_text("arcface_r100_glint", 80, 3) == Lines{"arcface_r100_", "glint"});
  const auto cut = wrapped_text("first " + std::string(5000, 'x') + " last", 100, 1).at(0);
  CHECK_THAT(cut, Catch::StartsWith("first") && Catch::Contains("…") && Catch::EndsWith("last"));
}

TEST_CASE("only text that needs no shaping is plain") {
  for (const auto* text : {"FMR 0.1% − x", "Zoë Ελλάδα Россия Việt"}) CHECK(is_plain_text(text));
  for (const auto* text : {"עברית", "عربي", "東亞", "हिन्दी", "e\u0301"}) CHECK_FALSE(is_plain_text(text));
}

TEST_CASE("labels stay on the canvas, off the plot and off each other") {
  const auto mark = GENERATE(Mark::curve, Mark::joined, Mark::dots, Mark::cells);
  const std::size_t count = GENERATE(1, 2, 8, 40);
  const auto words = GENERATE(as<std::string>(), "a", "east_asian raters, caucasian",
                              "東アジアの女性と男性の集団", std::string(200, 'W'));
  const auto layout = chart_layout(chart_of(mark, count, words), true);
  CAPTURE(mark, count, words);
  CHECK(layout.plot.width > 100);
  if (count <= 8) CHECK(layout.width == usual_chart_width);
  const Box canvas{0, 0, layout.width, layout.height};
  std::vector<Box> taken{layout.plot};
  for (const auto& label : layout.labels) {
    CAPTURE(label.text);
    const Box box = label_box(label);
    REQUIRE((canvas.holds({box.left, box.top}) && canvas.holds({box.right(), box.bottom()})));
    REQUIRE(std::ranges::none_of(taken, [&](const Box& other) { return boxes_meet(box, other); }));
    taken.push_back(box);
  }
}

TEST_CASE("curves in one chart differ in colour, in dashes and in marker, whichever pens they came with") {
  Chart chart = chart_of(Mark::curve, distinct_pens, "system ");
  const std::size_t stride = GENERATE(1, 2, 8);
  for (std::size_t index = 0; index < distinct_pens; ++index)
    chart.traces[index].pen = nth_pen(3 + stride * index);
  std::set<std::uint32_t> colours;
  std::set<std::vector<double>> dashes;
  std::set<std::optional<Marker>> markers;
  for (const auto& style : trace_styles(chart))
    colours.insert(style.colour), dashes.insert(style.dashes), markers.insert(style.marker);
  CHECK(std::set{colours.size(), dashes.size(), markers.size()} == std::set{distinct_pens});
  CHECK(trace_styles(chart)[0].colour == nth_pen(3).colour);
}

TEST_CASE("a reading is a point's own value, where the point is drawn") {
  const Chart chart{.x = {"FMR", Scale::log, true, 1e-4, 1},
                    .y = {"FNMR", Scale::linear, true, 0, 0.2},
                    .traces = {{.name = "a", .points = {{1e-5, 0.15}, {0.01, 0.05, 0.04, 0.0625}}}}};
  const Box plot = chart_layout(chart, false).plot;
  const auto readings = chart_scene(chart, false).traces.at(0).readings;
  REQUIRE(readings.size() == 1);
  CHECK(readings[0].values == std::vector<std::string>{"1.00%", "5.00% (4.00% to 6.25%)"});
  CHECK(readings[0].at.x == Approx(plot.left + 0.5 * plot.width));
  CHECK(readings[0].at.y == Approx(plot.top + 0.75 * plot.height));

  const auto json = nlohmann::json::parse(charts_json({&chart, 1}, true)).at(0);
  CHECK(json["simulated"] == true);
  CHECK(json["x"]["scale"] == "log");
  CHECK(json["x"]["ticks"].back() == nlohmann::json{{"value", 1.0}, {"label", "100%"}});
  CHECK(json["series"][0]["high"].dump() == "[null,0.0625]");
}
