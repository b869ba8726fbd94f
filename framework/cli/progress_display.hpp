// Progress on standard error.
#pragma once

#include <functional>

#include "base/progress.hpp"

namespace matchbench {

/// Draws a bar on a terminal, and logs a plain line every few seconds elsewhere.
std::function<void(const ProgressReport&)> progress_display();

}  // namespace matchbench
