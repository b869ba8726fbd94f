// The findings of the entries under `comparisons`, from their rows and datasets.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/results/results.hpp"

namespace matchbench {

/// A comparison's name and one of its terms.
using TermKey = std::pair<std::string, std::string>;

/// In the experiment's order. `adjusted` has the effects whose intervals allow for all the tests; a term that
/// it lacks takes its row's.
std::vector<Finding> declared_findings(const Results& results, const std::map<TermKey, Estimate>& adjusted,
                                       bool independent_pairs);

/// Whether the system's counts tell its subjects.
bool has_subject_ids(const Results& results, const std::string& system);

}  // namespace matchbench
