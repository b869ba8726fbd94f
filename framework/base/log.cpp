#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>
#include <string>

#include "base/context.hpp"
#include "base/wrapping.hpp"

namespace matchbench {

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
