// A scene as PDF, by Cairo. Every font that it uses is embedded.
#include <cairo-ft.h>
#include <cairo-pdf.h>
#include <pango/pangocairo.h>

#include <array>
#include <memory>
#include <numbers>
#include <stdexcept>

#include "report/charts/scene.hpp"

namespace matchbench {
namespace {

constexpr double points_per_pixel = 0.75;

template <class Type, class Release>
auto owned(Type* pointer, Release release) {
  return std::unique_ptr<Type, Release>(pointer, release);
}

/// Cairo's caches may hold a face for as long as the process lives, so these are never freed.
cairo_font_face_t* built_in_face(bool bold) {
  static const auto both = [] {
    std::array<cairo_font_face_t*, 2> faces{};
    for (const bool heavy : {false, true}) {
      const auto file = typeface_file(heavy);
      FT_Library library = nullptr;
      FT_Face face = nullptr;
      if (FT_Init_FreeType(&library) != 0 ||
          FT_New_Memory_Face(library, reinterpret_cast<const FT_Byte*>(file.data()), std::ssize(file), 0,
                             &face) != 0)
        throw std::runtime_error("the typeface of charts cannot be opened");
      faces.at(heavy) = cairo_ft_font_face_create_for_ft_face(face, FT_LOAD_NO_HINTING);
    }
    return faces;
  }();
  return both.at(bold);
}

void set_ink(cairo_t* canvas, Ink ink, double opacity = 1) {
  const auto channel = [&](unsigned shift) { return (ink.light >> shift & 0xFFU) / 255.0; };
  cairo_set_source_rgba(canvas, channel(16), channel(8), channel(0), opacity);
}

void draw_shapes(cairo_t* canvas, const std::vector<SceneShape>& shapes) {
  for (const auto& shape : shapes) {
    for (const auto& run : shape.runs) {
      cairo_new_sub_path(canvas);
      for (const Spot spot : run) cairo_line_to(canvas, spot.x, spot.y);
      if (run.size() == 1) cairo_close_path(canvas);
    }
    set_ink(canvas, shape.ink, shape.opacity);
    cairo_set_line_width(canvas, shape.width);
    cairo_set_line_cap(canvas, shape.dashes.empty() ? CAIRO_LINE_CAP_ROUND : CAIRO_LINE_CAP_BUTT);
    cairo_set_dash(canvas, shape.dashes.data(), static_cast<int>(shape.dashes.size()), 0);
    (shape.width > 0 ? cairo_stroke : cairo_fill)(canvas);
  }
}

void draw_plain_text(cairo_t* canvas, const SceneLabel& label) {
  cairo_set_font_face(canvas, built_in_face(label.font.bold));
  cairo_set_font_size(canvas, label.font.size);
  cairo_move_to(canvas, -label.anchor * text_width(label.text, label.font), 0);
  cairo_show_text(canvas, label.text.c_str());
}

/// Pango joins and orders the letters of any script, and finds them among the machine's fonts.
void draw_shaped_text(cairo_t* canvas, const SceneLabel& label) {
  const auto layout = owned(pango_cairo_create_layout(canvas), g_object_unref);
  const auto font =
      owned(pango_font_description_from_string(label.font.bold ? "Liberation Sans,sans-serif Bold"
                                                               : "Liberation Sans,sans-serif"),
            pango_font_description_free);
  pango_font_description_set_absolute_size(font.get(), label.font.size * PANGO_SCALE);
  pango_context_set_round_glyph_positions(pango_layout_get_context(layout.get()), FALSE);
  pango_layout_set_font_description(layout.get(), font.get());
  pango_layout_set_auto_dir(layout.get(), FALSE);
  pango_layout_set_single_paragraph_mode(layout.get(), TRUE);
  pango_layout_set_text(layout.get(), label.text.c_str(), -1);
  int units = 0;
  pango_layout_get_size(layout.get(), &units, nullptr);
  // It must keep to the room that it was given.
  const double width = pango_units_to_double(units);
  if (const double room = text_width(label.text, label.font); width > room && room > 0)
    cairo_scale(canvas, room / width, 1);
  cairo_move_to(canvas, -label.anchor * width, 0);
  pango_cairo_show_layout_line(canvas, pango_layout_get_line_readonly(layout.get(), 0));
}

void draw_scene(cairo_t* canvas, const Scene& scene) {
  cairo_scale(canvas, points_per_pixel, points_per_pixel);
  cairo_set_line_join(canvas, CAIRO_LINE_JOIN_ROUND);
  draw_shapes(canvas, scene.back);
  cairo_save(canvas);
  cairo_rectangle(canvas, scene.clip.left, scene.clip.top, scene.clip.width, scene.clip.height);
  cairo_clip(canvas);
  draw_shapes(canvas, scene.data);
  cairo_restore(canvas);
  draw_shapes(canvas, scene.front);
  for (const auto& label : scene.labels) {
    cairo_save(canvas);
    set_ink(canvas, label.ink);
    cairo_translate(canvas, label.at.x, label.at.y);
    if (label.upright) cairo_rotate(canvas, -std::numbers::pi / 2);
    (is_plain_text(label.text) ? draw_plain_text : draw_shaped_text)(canvas, label);
    cairo_restore(canvas);
  }
}

cairo_status_t append_bytes(void* file, const unsigned char* bytes, unsigned size) noexcept try {
  static_cast<std::string*>(file)->append(reinterpret_cast<const char*>(bytes), size);
  return CAIRO_STATUS_SUCCESS;
} catch (const std::exception&) {
  return CAIRO_STATUS_NO_MEMORY;
}

}  // namespace

void matchbench_scene_pdf(const Scene& scene, std::string& pdf) {
  const auto surface =
      owned(cairo_pdf_surface_create_for_stream(append_bytes, &pdf, points_per_pixel * scene.width,
                                                points_per_pixel * scene.height),
            cairo_surface_destroy);
  // Without a date, the same chart gives the same bytes.
  cairo_pdf_surface_set_metadata(surface.get(), CAIRO_PDF_METADATA_CREATE_DATE, "");
  const auto canvas = owned(cairo_create(surface.get()), cairo_destroy);
  draw_scene(canvas.get(), scene);
  cairo_surface_finish(surface.get());
  for (const auto status : {cairo_status(canvas.get()), cairo_surface_status(surface.get())}) {
    if (status != CAIRO_STATUS_SUCCESS)
      throw std::runtime_error("cannot draw the chart " + scene.name + ": " + cairo_status_to_string(status));
  }
}

}  // namespace matchbench
