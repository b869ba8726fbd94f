// An experiment from a tree, whether that was parsed or built.
#pragma once

#include <string>
#include <vector>

#include "experiment/experiment.hpp"
#include "experiment/node.hpp"

namespace matchbench {

/// Checks `root`, a map, after applying each `KEY.PATH=VALUE` of `overrides`. Its paths are relative to the
/// folder of `file`, which need not exist.
Experiment read_experiment(Node root, const std::string& file, const std::vector<std::string>& overrides,
                           Registry& registry);

}  // namespace matchbench
