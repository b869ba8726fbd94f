// Holds a table's reading against all of its rows. Names and a few rows can only suggest which column is the
// truth, which rows are attacks, and whether the scores are one system's.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "dataset/assumptions.hpp"
#include "dataset/listing.hpp"
#include "formats/detection/reading.hpp"
#include "formats/readers/table_rows.hpp"

namespace matchbench {

/// The columns that the functions below need in the group `kind`.
std::vector<std::size_t> evidence_columns(const Roles& roles);

/// Leaves out attacks and what `only` and `omit` say.
void choose_rows(TableRows& rows, const Reading& reading, const ScoresRequest& request, Notes& notes);

/// Refuses rows that differ in a column that is called `model` or the like.
void refuse_named_systems(const TableRows& rows, const Reading& table);
/// Refuses rows whose scores show that another column names systems.
void refuse_unnamed_systems(const Listing& listing, const TableRows& rows, const Reading& table);
/// Refuses rows whose scores show that an unused column marks them as failures, attacks or another eye.
void refuse_marked_rows(const Listing& listing, const TableRows& rows, const Reading& table);
/// Advice on two rows of one pair that differ in a column of a few names.
std::function<std::string(const Location&, const Location&)> telling_apart(const Reading& table);

/// Whether `settle_truth` may have to tell a matcher's decision, for which it needs all the columns of
/// scores.
bool may_hold_decision(const Roles& roles, bool truth_elsewhere);

struct TableTruth {
  std::optional<TruthColumn> column;
  std::vector<std::uint8_t> mated;  ///< For each tuple of the group `kind`, if there is a column.
  TruthOrigin origin;
};

/// Passes over a matcher's decisions, and refuses two columns of truth that disagree. With `truth_elsewhere`,
/// only a column that is named as truth is taken, so that it can be checked against the other source.
TableTruth settle_truth(TableRows& rows, const Reading& reading, const ScoresRequest& request,
                        bool truth_elsewhere, Notes& notes);

/// The tuples of the group `kind` that are attacks.
std::vector<bool> attack_tuples(const TableRows& rows, const Roles& roles);

/// Whether a cell holds what the user typed: `-1` is `-1.0`, and `Yes` is `yes`.
bool is_same_value(std::string_view cell, std::string_view typed);

}  // namespace matchbench
