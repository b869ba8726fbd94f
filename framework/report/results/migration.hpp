// Bringing the results of earlier releases up to date.
#pragma once

#include "base/results/results.hpp"

namespace matchbench {

/// Adds what the release that wrote `results` did not record, as far as the rest implies it.
void migrate(Results& results);

}  // namespace matchbench
