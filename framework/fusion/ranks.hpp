// Scores as ranks, for the rules that read those.
#pragma once

#include <cstdint>
#include <memory>

#include "experiment/experiment.hpp"
#include "protocol/roster.hpp"
#include "protocol/score_source.hpp"

namespace matchbench {

/// Refuses pairs that form no searches, or whose ranks in so many `systems` would not fit in `memory`.
void check_rankable(const SystemSpec& spec, const Pairs& pairs, std::size_t systems, std::uint64_t memory);

/// Minus each pair's rank among those of its probe that count, from 1 for the most alike. Ties share the mean
/// of their ranks, and a failure stays one. Similarity = `sign` x score.
std::shared_ptr<const ScoreSource> ranked(const ScoreSource& source, double sign, const Roster& roster);

}  // namespace matchbench
