// The flags of `eval` that say how to read its files. Each is the key of the same name in an experiment.
#pragma once

#include <vector>

#include "cli/command.hpp"
#include "engine/eval.hpp"

namespace matchbench {

/// `own`, and then these flags.
std::vector<Parameter> with_reading_flags(std::vector<Parameter> own);

void apply_reading_flags(const Arguments& typed, EvalRequest& request);

}  // namespace matchbench
