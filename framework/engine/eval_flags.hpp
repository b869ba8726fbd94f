// The flags of `eval` that say how to read its files. Each is the key of the same name in an experiment.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/arguments.hpp"
#include "engine/eval.hpp"

namespace matchbench {

/// `own`, and then these flags.
std::vector<Parameter> with_reading_flags(std::vector<Parameter> own);

/// From all of `eval`'s flags. `readable` gives the path at which a named file can be read more than once.
EvalRequest eval_request(const Arguments& typed,
                         const std::function<std::string(const std::string&)>& readable);

}  // namespace matchbench
