// Scores and embeddings as files, for other tools and for later runs.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/results/results.hpp"
#include "counting/group.hpp"
#include "matching/matching.hpp"

namespace matchbench {

/// scores/SYSTEM.csv for each system but raters, with a row for each pair that is evaluated. If the
/// experiment `develops`, scores-with-development/SYSTEM.csv also has the pairs that it keeps out.
void export_scores(const Schedule& schedule, bool develops, Results& results);

/// embeddings/SYSTEM.npy for each matcher that extracted embeddings, and embeddings/samples.csv to name the
/// rows.
void export_embeddings(const std::map<std::string, std::unique_ptr<Matching>>& matchings, Results& results);

}  // namespace matchbench
