#include "base/wrapping.hpp"

namespace matchbench {
namespace {

/// Where to break a line that is too long: after a clause if one ends late enough, or else at a space, but
/// never inside backquotes, whose text may be copied. `npos` if there is no such place.
std::size_t break_in(std::string_view text, std::size_t room) {
  std::size_t space = std::string_view::npos;
  std::size_t clause = 0;
  bool quoted = false;
  for (std::size_t at = 1; at < text.size() && (at <= room || space == std::string_view::npos); ++at) {
    quoted = quoted != (text[at - 1] == '`');
    if (text[at] != ' ' || quoted) continue;
    space = at;
    if (std::string_view(",;:.").find(text[at - 1]) != std::string_view::npos) clause = at;
  }
  return 3 * clause > room ? clause : space;
}

}  // namespace

std::string wrapped(std::string_view text, std::size_t indent) {
  const std::size_t room = 100 - indent;
  std::string lines;
  while (text.size() > room && text.find('\n') == std::string_view::npos) {
    const std::size_t end = break_in(text, room);
    if (end == std::string_view::npos) break;
    lines.append(text.substr(0, end)).append("\n").append(indent, ' ');
    text.remove_prefix(end + 1);
  }
  return lines.append(text);
}

}  // namespace matchbench
