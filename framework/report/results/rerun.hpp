// Running again the experiment that is stored beside its results.
#pragma once

#include <string>
#include <vector>

#include "experiment/experiment.hpp"

namespace matchbench {

/// If the experiment's file is an output folder's, a sentence for each of its inputs and matchers that is no
/// longer what that folder's results were made from.
std::vector<std::string> changes_since_stored(const Experiment& experiment);

}  // namespace matchbench
