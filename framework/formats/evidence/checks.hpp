// The parts of evidence.hpp, in the order in which they run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/evidence/evidence.hpp"

namespace matchbench {

/// Leaves out attacks and what `only` and `omit` say.
void choose_rows(TableRows& rows, const Reading& table, const ScoresRequest& request, Notes& notes);
/// The tuples of the group `kind` that are attacks.
std::vector<bool> attack_tuples(const TableRows& rows, const Reading& table);

/// Refuses rows that differ in a column that is called `model` or the like.
void refuse_named_systems(const TableRows& rows, const Reading& table);

/// Passes over a matcher's decisions, and refuses two columns of truth that disagree.
TableTruth settle_truth(TableRows& rows, Reading& table, const ScoresRequest& request, TableUse use,
                        Notes& notes);

void refuse_unnamed_systems(const Listing& listing, const TableRows& rows, const Reading& table);
void refuse_marked_rows(const Listing& listing, const TableRows& rows, const Reading& table);

/// Whether a cell holds what the user typed: `-1` is `-1.0`, and `Yes` is `yes`.
bool is_same_value(std::string_view cell, std::string_view typed);

}  // namespace matchbench
