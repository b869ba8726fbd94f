// A cheap matcher whose templates are embeddings, which the host compares itself.
#pragma once

#include <memory>
#include <span>

#include "matching/templates.hpp"
#include "protocol/score_source.hpp"

namespace matchbench::matching {

/// `slots` are those that `pairs` needs. Unless `traits` has `vectors`, they are extracted already. What
/// becomes of each is noted in `table`.
std::shared_ptr<const ScoreSource> vector_source(std::shared_ptr<const Instance> matcher,
                                                 const mb_matcher_traits& traits,
                                                 const std::shared_ptr<TemplateTable>& table,
                                                 std::span<const Slot> slots, const Pairs& pairs);

}  // namespace matchbench::matching
