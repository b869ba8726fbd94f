// A chart as shapes and text, which each file format writes down in its own way. Sizes are in pixels.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/charts/typeface.hpp"

namespace matchbench {

struct Spot {
  double x = 0, y = 0;
};

struct Box {
  double left = 0, top = 0, width = 0, height = 0;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
  /// With half a pixel to spare.
  bool holds(Spot spot) const {
    return spot.x >= left - 0.5 && spot.x <= right() + 0.5 && spot.y >= top - 0.5 && spot.y <= bottom() + 0.5;
  }
  std::vector<Spot> corners() const {
    return {{left, top}, {right(), top}, {right(), bottom()}, {left, bottom()}};
  }
};

/// A colour on paper, and on a dark page.
struct Ink {
  std::uint32_t light = 0x1D2228, dark = 0xE4E7EB;
  bool operator==(const Ink&) const = default;
};

inline constexpr Ink soft_ink{0x4A515B, 0xB4BAC3};

/// Lines, or areas if it has no `width`. A line of one spot is a dot.
struct SceneShape {
  std::vector<std::vector<Spot>> runs;
  Ink ink;
  double width = 0;
  double opacity = 1;
  std::vector<double> dashes;
};

struct SceneLabel {
  std::string text;
  Spot at;            ///< On the baseline.
  double anchor = 0;  ///< The share of the text that lies before `at`: 0, 0.5 or 1.
  Font font;
  Ink ink;
  bool upright = false;  ///< It reads upwards.
};

/// What is shown to someone who points near `at`: a text for each axis.
struct PointReading {
  Spot at;
  std::vector<std::string> values;
};

struct TraceReadings {
  std::string name;
  std::vector<PointReading> readings;
};

struct Scene {
  std::string name, title;
  double width = 0, height = 0;
  Box clip;  ///< Of `data`.
  std::vector<SceneShape> back, data, front;
  std::vector<SceneLabel> labels;
  std::vector<std::string> axes;  ///< What the values of a reading are.
  std::vector<TraceReadings> traces;
};

/// A whole file, which may also stand inside a page.
std::string scene_svg(const Scene& scene);

/// What the library of `modules` exports. It is loaded on demand, as Cairo takes long to load.
extern "C" void matchbench_scene_pdf(const Scene& scene, std::string& pdf);

}  // namespace matchbench
