#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>
#include <string>

#include "base/context.hpp"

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

/// For lines of 100 columns, after a margin of `indent`. A text that has lines of its own keeps them.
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

}  // namespace

void log(LogLevel level, std::string_view text) {
  if (const auto& sink = current_context().log) sink(level, text);
}

void log_to_standard_error(LogLevel level, std::string_view text) {
  if (level == LogLevel::debug) return;
  spdlog::logger logger("matchbench", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger.set_pattern("%l: %v");
  const auto severity = level == LogLevel::info ? spdlog::level::info : spdlog::level::warn;
  logger.log(severity, wrapped(text, spdlog::level::to_string_view(severity).size() + 2));
}

}  // namespace matchbench
