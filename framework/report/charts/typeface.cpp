#include "report/charts/typeface.hpp"

#include <stb/stb_truetype.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "report/wording/wording.hpp"

// Pages of the library that are never touched cost a run nothing.
asm(".pushsection .rodata\n"
    ".hidden matchbench_regular_font, matchbench_bold_font, matchbench_end_of_fonts\n"
    ".global matchbench_regular_font, matchbench_bold_font, matchbench_end_of_fonts\n"
    "matchbench_regular_font: .incbin \"" MATCHBENCH_FONT_FOLDER
    "/LiberationSans-Regular.ttf\"\n"
    "matchbench_bold_font: .incbin \"" MATCHBENCH_FONT_FOLDER
    "/LiberationSans-Bold.ttf\"\n"
    "matchbench_end_of_fonts:\n"
    ".popsection");
extern "C" const char matchbench_regular_font[], matchbench_bold_font[], matchbench_end_of_fonts[];

namespace matchbench {
namespace {

const stbtt_fontinfo& typeface_metrics(bool bold) {
  static const auto both = [] {
    std::array<stbtt_fontinfo, 2> infos{};
    for (const bool heavy : {false, true})
      stbtt_InitFont(&infos.at(heavy), reinterpret_cast<const unsigned char*>(typeface_file(heavy).data()),
                     0);
    return infos;
  }();
  return both.at(bold);
}

/// Takes the first letter off `text`.
utf8proc_int32_t take_letter(std::string_view& text) {
  utf8proc_int32_t letter = 0;
  const auto size =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &letter);
  text.remove_prefix(size > 0 ? static_cast<std::size_t>(size) : 1);
  return size > 0 ? letter : 0xFFFD;
}

double letter_width(utf8proc_int32_t letter, Font font) {
  const auto& metrics = typeface_metrics(font.bold);
  const int glyph = stbtt_FindGlyphIndex(&metrics, letter);
  if (glyph == 0) return font.size * std::min(0.7 * utf8proc_charwidth(letter), 1.05);
  int advance = 0;
  stbtt_GetGlyphHMetrics(&metrics, glyph, &advance, nullptr);
  return font.size * advance * stbtt_ScaleForMappingEmToPixels(&metrics, 1);
}

/// The bytes of the first line: up to a space, or else a joint within a name, or else a letter.
std::size_t first_line_size(std::string_view text, double width, Font font) {
  std::size_t fitting = 0;
  for (auto rest = text; !rest.empty(); fitting = text.size() - rest.size()) {
    const double letter = letter_width(take_letter(rest), font);
    width -= letter;
    if (width >= 0 || fitting == 0 || letter == 0) continue;
    if (const auto space = text.rfind(' ', fitting); space != std::string_view::npos && space > 0)
      return space;
    const auto joint = text.find_last_of("_-/", fitting - 1);
    return joint == std::string_view::npos ? fitting : joint + 1;
  }
  return fitting;
}

}  // namespace

std::string_view typeface_file(bool bold) {
  return bold ? std::string_view(matchbench_bold_font, matchbench_end_of_fonts)
              : std::string_view(matchbench_regular_font, matchbench_bold_font);
}

bool is_plain_text(std::string_view text) {
  while (!text.empty()) {
    const auto letter = take_letter(text);
    if (stbtt_FindGlyphIndex(&typeface_metrics(false), letter) == 0 || utf8proc_charwidth(letter) == 0 ||
        utf8proc_get_property(letter)->bidi_class == UTF8PROC_BIDI_CLASS_R)
      return false;
  }
  return true;
}

double text_width(std::string_view text, Font font) {
  double width = 0;
  while (!text.empty()) width += letter_width(take_letter(text), font);
  return width;
}

std::vector<std::string> wrapped_text(std::string_view text, double width, std::size_t most_lines,
                                      Font font) {
  constexpr std::size_t most_letters = 300;
  for (auto letters = std::min(letter_count(text), most_letters);; --letters) {
    const auto shown = printable(text, letters);
    std::vector<std::string> lines;
    for (std::string_view rest = shown; !rest.empty();) {
      rest.remove_prefix(lines.emplace_back(rest.substr(0, first_line_size(rest, width, font))).size());
      if (rest.starts_with(' ')) rest.remove_prefix(1);
    }
    if (lines.size() <= most_lines || letters <= 1) return lines;
  }
}

}  // namespace matchbench
