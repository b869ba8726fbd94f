// A fusion under `development: {folds: K}`.
#pragma once

#include <memory>
#include <vector>

#include "protocol/roster.hpp"
#include "protocol/score_source.hpp"

namespace matchbench {

/// Scores each pair with `fits[k]`, the fusion that was fitted without the pair's fold k in `roster`.
/// `inputs` are the cross-validated scores of its inputs, which in fold k are those that `fits[k]` reads.
std::shared_ptr<const ScoreSource> cross_validated(std::shared_ptr<const Roster> roster,
                                                   std::vector<std::shared_ptr<const ScoreSource>> fits,
                                                   std::vector<std::shared_ptr<const ScoreSource>> inputs);

}  // namespace matchbench
