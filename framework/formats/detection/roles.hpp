// What each column of a table of pairs is for.
#pragma once

#include "formats/detection/reading.hpp"

namespace matchbench {

/// The sheet as a table whose columns have their profiles, and no roles yet.
Reading profiled_table(const Sheet& sheet, const ScoresRequest& request);

/// By the request's keys, and by the columns' names where their profiles fit.
void assign_named_roles(Reading& table, const ScoresRequest& request, const Expected& expected,
                        InputContext& context);

/// A part of that: offers each column to `context` as an attribute, and keeps those that it uses.
void assign_attributes(Reading& table, bool ratings, InputContext& context);

/// By their profiles alone: the ids and subjects that no name gave.
void guess_unnamed_roles(Reading& table, const ScoresRequest& request, const Expected& expected);

/// For a side whose ids turn out to name people.
void take_ids_for_subjects(Reading& table, std::size_t side);

/// Knows the names that have a role, and those that `request` and `context` mention.
KnownName known_pair_columns(const ScoresRequest& request, const InputContext& context);

}  // namespace matchbench
