// results.json: all of a run's results, written so that every number reads back exactly.
#pragma once

#include <string>
#include <string_view>

#include "base/results/results.hpp"

namespace matchbench {

enum class AllRows { no, yes };

/// An undefined number is `null`, and infinities are "inf" and "-inf".
/// Rows of an FMR matrix that say nothing are left out, unless `AllRows` is `yes`.
std::string results_to_json(const Results& results, AllRows all = AllRows::no);

/// Unknown keys are passed over and absent ones keep their defaults. `file` is for messages.
Results results_from_json(std::string_view text, const std::string& file);

}  // namespace matchbench
