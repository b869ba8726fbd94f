// The scores of embeddings over a set of pairs.
#pragma once

#include <memory>

#include "embeddings/embeddings.hpp"
#include "protocol/score_source.hpp"

namespace matchbench::embeddings {

/// Both sides of `pairs` have `rows`. A list is scored at once, and a grid as it is read. Without
/// `sketches`, every pair is scored in full, to the same figures.
std::shared_ptr<const ScoreSource> source_of(std::shared_ptr<const Embeddings> embeddings, const Pairs& pairs,
                                             bool sketches);

}  // namespace matchbench::embeddings
