// Where a matcher was when it crashed.
#pragma once

namespace matchbench {

/// From now on, a fatal signal first sends the host a Frame::backtrace: a line for each call on the stack,
/// innermost first, with the function's mangled name, a tab and its place.
void send_backtraces();

}  // namespace matchbench
