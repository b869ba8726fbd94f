// The last step of reading a table: its roles are held against all of its rows. Names and a few rows can only
// suggest which column is the truth, which rows are attacks, and whether the scores are one system's.
// Every refusal gives the key that settles it.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "dataset/assumptions.hpp"
#include "dataset/listing.hpp"
#include "formats/detection/reading.hpp"
#include "formats/evidence/table_rows.hpp"

namespace matchbench {

/// What the rest of the experiment means to do with a table.
struct TableUse {
  bool scored = false;  ///< Its scores or ratings are read.
  /// Only a column that is named as truth is then taken, so that it can be checked against the other source.
  bool truth_elsewhere = false;
};

/// Before the rows are read: the columns that must be in the group `kind`. It marks as `watched` the unused
/// ones that part the rows in a few ways.
std::vector<std::size_t> evidence_columns(Reading& table, TableUse use);
/// Whether a matcher's decision may have to be told from the truth, which takes all the columns of scores.
bool may_hold_decision(const Reading& table, TableUse use);

struct TableTruth {
  std::vector<std::uint8_t> mated;  ///< For each tuple of the group `kind`, if a column is the truth.
  TruthOrigin origin;
};

/// Leaves out the rows that do not count, and leaves `table` with at most one column of truth.
TableTruth weigh_rows(TableRows& rows, Reading& table, const ScoresRequest& request, TableUse use,
                      Notes& notes);

/// Once each pair has its truth: refuses a watched column if the scores show that it marks systems, failures,
/// attacks or another eye.
void weigh_scores(const Listing& listing, const TableRows& rows, const Reading& table);

/// Advice on two rows of one pair that differ in a column of a few names.
std::function<std::string(const Location&, const Location&)> telling_apart(const Reading& table);

}  // namespace matchbench
