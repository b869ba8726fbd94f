// Stops a run whose figures show that an input was not read as it was meant.
#pragma once

#include <optional>
#include <string>

#include "counting/known_scores.hpp"
#include "model/study.hpp"
#include "stats/exact_roc.hpp"

namespace matchbench {

/// Refuses scores that run the wrong way, and figures at chance from files that were joined by position.
void refuse_implausible(const System& system, const KnownScores& known, const Experiment& experiment);

/// For such figures, where the user has let them pass.
std::optional<std::string> implausibility_warning(const System& system, const KnownScores& known);

/// Refuses an undeclared marker of failure that ranks as the best match of all.
void refuse_marker_at_top(const System& system, const KnownScores& known, const ExactRoc& all,
                          const Experiment& experiment);

}  // namespace matchbench
