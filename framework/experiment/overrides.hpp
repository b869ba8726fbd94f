#pragma once

#include <string>

#include "experiment/node.hpp"

namespace matchbench {

/// Applies one `--set KEY.PATH=VALUE`. The value is YAML, and `null` removes the key.
void apply_override(Node& root, const std::string& setting);

}  // namespace matchbench
