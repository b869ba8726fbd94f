#include "report/charts/ticks.hpp"

#include <catch2/catch.hpp>
#include <cmath>
#include <random>

#include "report/charts/typeface.hpp"
#include "report/wording/wording.hpp"

using namespace matchbench;

namespace {

using Texts = std::vector<std::string>;

Texts tick_labels(const Axis& axis, const std::vector<double>& values = {},
                  AxisDirection direction = AxisDirection::upright) {
  Texts labels;
  for (const auto& tick : axis_ticks(axis, values, 230, direction).marks) labels.push_back(tick.label);
  return labels;
}

double number_in(const std::string& label) {
  return std::stod(replaced(replaced(label, "−", "-"), ",", "")) / (label.ends_with('%') ? 100 : 1);
}

}  // namespace

TEST_CASE("an even axis is rounded outwards, except at an end that is given") {
  CHECK(tick_labels({}, {-0.13, 0.31}) == Texts{"−0.2", "−0.1", "0.0", "0.1", "0.2", "0.3", "0.4"});
  CHECK(tick_labels({.percent = true, .low = 0}, {0.031}) ==
        Texts{"0.0%", "0.5%", "1.0%", "1.5%", "2.0%", "2.5%", "3.0%", "3.5%"});
  const auto ticks = axis_ticks({.low = 0.87, .high = 1}, {}, 230, AxisDirection::upright);
  CHECK(ticks.share(0.87) == 0);
  CHECK(ticks.share(1) == 1);
}

TEST_CASE("ranks and counts get whole ticks") {
  CHECK(tick_labels({}, {1, 2, 3}) == Texts{"1", "2", "3"});
  CHECK(tick_labels({.scale = Scale::log}, {1, 2, 3}) == Texts{"1", "2", "3"});
}

TEST_CASE("a log axis has the same ticks in every decade") {
  CHECK(tick_labels({"", Scale::log, true, 1e-3, 0.1}) ==
        Texts{"0.1%", "0.2%", "0.5%", "1%", "2%", "5%", "10%"});
  CHECK(tick_labels({"", Scale::log, true, 1e-7, 1e-2}) ==
        Texts{"0.00001%", "0.0001%", "0.001%", "0.01%", "0.1%", "1%"});
}

TEST_CASE("a probit axis is even in standard deviations") {
  const Ticks ticks{Scale::probit, 0.022750131948179, 0.977249868051821};
  CHECK(ticks.share(0.5) == Approx(0.5));
  CHECK(ticks.share(0.158655253931457) == Approx(0.25));
  CHECK(ticks.share(0) < 0);
  CHECK(ticks.share(1) > 1);
}

TEST_CASE("awkward values still get an axis that holds them") {
  const auto values =
      GENERATE(std::vector<double>{0}, std::vector<double>{7, 7}, std::vector<double>{-1e308, 1e308},
               std::vector<double>{1e15, 1e15 + 1}, std::vector<double>{1e-300, 3e-300},
               std::vector<double>{0.999991, 0.999999, undefined, HUGE_VAL});
  const auto ticks = axis_ticks({}, values, 330, AxisDirection::level);
  CHECK(ticks.marks.size() >= 2);
  for (const double value : values) {
    if (std::isfinite(value)) CHECK(std::abs(ticks.share(value) - 0.5) <= 0.5 + 1e-6);
  }
}

TEST_CASE("ticks cover any axis, do not collide, and say where they are") {
  std::mt19937 random(5);
  const auto uniform = [&] { return static_cast<double>(random()) / 4294967296.0; };
  for (int trial = 0; trial < 1500; ++trial) {
    const auto scale = static_cast<Scale>(trial % 3);
    const auto direction = static_cast<AxisDirection>(trial % 2);
    const double length = direction == AxisDirection::level ? 330 : 230;
    const double high = 0.999 * std::pow(10, -3 * uniform() * uniform());
    const double low = high * std::pow(10, -0.05 - 7 * uniform() * uniform());
    const auto ticks = axis_ticks({"", scale, trial % 5 > 0, low, high}, {}, length, direction);
    CAPTURE(trial, low, high);
    REQUIRE(ticks.marks.size() >= 2);
    REQUIRE(ticks.share(ticks.marks.front().value) < 0.34);
    REQUIRE(ticks.share(ticks.marks.back().value) > 0.66);
    for (std::size_t index = 0; index < ticks.marks.size(); ++index) {
      const Tick& tick = ticks.marks[index];
      REQUIRE(number_in(tick.label) == Approx(tick.value).epsilon(1e-9));
      if (index == 0) continue;
      const Tick& before = ticks.marks[index - 1];
      const double apart = length * (ticks.share(tick.value) - ticks.share(before.value));
      REQUIRE(apart < 0.5 * length);
      REQUIRE(
          apart >
          (direction == AxisDirection::level ? (text_width(tick.label) + text_width(before.label)) / 2 : 14));
    }
  }
}
