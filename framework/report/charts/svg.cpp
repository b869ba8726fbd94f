// A scene as SVG. Cairo's would turn the labels into outlines.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <iterator>
#include <nlohmann/json.hpp>
#include <optional>

#include "report/charts/scene.hpp"

namespace matchbench {
namespace {

/// For an element's content, or for an attribute in single quotes.
std::string xml_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("&<>'").find(letter) == std::string_view::npos) {
      escaped += letter;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return escaped;
}

double tenths(double length) { return std::round(10 * length) / 10; }

class SvgWriter {
 public:
  template <class... Parts>
  void write(fmt::format_string<Parts...> pattern, Parts&&... parts) {
    fmt::format_to(std::back_inserter(text), pattern, std::forward<Parts>(parts)...);
  }

  void write_shapes(const std::vector<SceneShape>& shapes) {
    for (const auto& shape : shapes) {
      if (shape.runs.empty()) continue;
      use_ink(shape.ink);
      write("<path d='");
      for (const auto& run : shape.runs) {
        for (const Spot& spot : run)
          write("{}{} {}", &spot == run.data() ? 'M' : ' ', tenths(spot.x), tenths(spot.y));
        if (run.size() == 1) write("h0");
      }
      write("'");
      if (shape.width > 0) write(" fill='none' stroke='currentColor' stroke-width='{}'", shape.width);
      if (shape.width == 0) write(" fill='currentColor'");
      if (shape.opacity < 1) write(" opacity='{}'", shape.opacity);
      if (!shape.dashes.empty())
        write(" stroke-linecap='butt' stroke-dasharray='{}'", fmt::join(shape.dashes, " "));
      write("/>");
    }
    use_ink({});
  }

  void write_labels(const std::vector<SceneLabel>& labels) {
    for (const auto& label : labels) {
      use_ink(label.ink);
      const double x = tenths(label.at.x);
      const double y = tenths(label.at.y);
      write("<text x='{}' y='{}' fill='currentColor'", x, y);
      if (label.upright) write(" transform='rotate(-90 {} {})'", x, y);
      if (label.anchor > 0) write(" text-anchor='{}'", label.anchor < 1 ? "middle" : "end");
      if (label.font.size != Font{}.size) write(" font-size='{}'", label.font.size);
      write("{}>{}</text>", label.font.bold ? " font-weight='bold'" : "", xml_text(label.text));
    }
    use_ink({});
  }

  std::string text;

 private:
  /// Neighbours of one ink share a group, whose colour a dark page replaces by `--dark`.
  void use_ink(std::optional<Ink> ink) {
    if (ink == ink_) return;
    if (ink_) write("</g>\n");
    if (ink) write("<g color='#{:06x}' style='--dark:#{:06x}'>", ink->light, ink->dark);
    ink_ = ink;
  }

  std::optional<Ink> ink_;
};

/// As charts.js reads them: the axes' names, then each trace's name and its points as [x, y, texts...].
std::string readings_json(const Scene& scene) {
  nlohmann::json traces = nlohmann::json::array();
  for (const auto& [name, readings] : scene.traces) {
    auto points = nlohmann::json::array();
    for (const auto& [at, values] : readings) {
      auto& point = points.emplace_back(nlohmann::json::array({std::lround(at.x), std::lround(at.y)}));
      for (const auto& value : values) point.push_back(value);
    }
    traces.push_back({{"name", name}, {"points", std::move(points)}});
  }
  return nlohmann::json{{"axes", scene.axes}, {"traces", std::move(traces)}}.dump();
}

}  // namespace

std::string scene_svg(const Scene& scene) {
  SvgWriter svg;
  svg.write(
      "<svg xmlns='http://www.w3.org/2000/svg' class='chart' role='img' aria-label='{0}' width='{1}' "
      "height='{2}' "
      "viewBox='0 0 {1} {2}' style='--width:{1}px' font-family='Liberation Sans,Arial,Helvetica,sans-serif' "
      "font-size='{3}' stroke-linecap='round' stroke-linejoin='round'>\n"
      "<rect class='paper' width='{1}' height='{2}' fill='white'/>\n",
      xml_text(scene.title), scene.width, scene.height, Font{}.size);
  svg.write_shapes(scene.back);
  svg.write(
      "<clipPath id='clip-{0}'><rect x='{1}' y='{2}' width='{3}' height='{4}'/></clipPath>"
      "<g clip-path='url(#clip-{0})'>\n",
      xml_text(scene.name), tenths(scene.clip.left), tenths(scene.clip.top), tenths(scene.clip.width),
      tenths(scene.clip.height));
  svg.write_shapes(scene.data);
  svg.write("</g>\n");
  svg.write_shapes(scene.front);
  svg.write_labels(scene.labels);
  svg.write("<metadata data-readings='{}'/>\n</svg>\n", xml_text(readings_json(scene)));
  return std::move(svg.text);
}

}  // namespace matchbench
