// What an evaluation says while it runs.
#pragma once

#include <string_view>

namespace matchbench {

enum class LogLevel { debug, info, warning };

/// To the current context's log.
void log(LogLevel level, std::string_view text);

/// As `level: text`, leaving out what is only for debugging.
void log_to_standard_error(LogLevel level, std::string_view text);

}  // namespace matchbench
