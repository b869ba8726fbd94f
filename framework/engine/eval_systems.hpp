// The systems that the files of an EvalRequest hold.
#pragma once

#include <string>
#include <vector>

#include "engine/eval.hpp"
#include "experiment/node.hpp"

namespace matchbench {

/// The experiment's `systems`. `attributes` are columns that the experiment uses, and so hold no scores.
Node eval_systems(const EvalRequest& request, const std::vector<std::string>& attributes);

/// Whether an entry of `names` is meant for the table of samples, if there is one.
bool is_sample_role(std::string_view name);

}  // namespace matchbench
