// What only a program, and never a library, may do to its process.
#pragma once

namespace matchbench {

/// Turns into messages the signals that a limit on file sizes, or an input that is cut short, would raise.
void handle_signals();

}  // namespace matchbench
