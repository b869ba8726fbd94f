// Progress and warnings, on standard error.
#pragma once

#include <string_view>

namespace matchbench {

enum class LogLevel { debug, info, warning };

void log(LogLevel level, std::string_view text);
/// Messages below `level` are dropped. It starts at `info`.
void set_log_level(LogLevel level);
bool is_logged(LogLevel level);

}  // namespace matchbench
