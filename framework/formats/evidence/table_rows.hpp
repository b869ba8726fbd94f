// The rows of a table of pairs, as they were read and before they become a list.
#pragma once

#include <cstddef>
#include <vector>

#include "dataset/spellings.hpp"
#include "formats/detection/profile.hpp"
#include "formats/text/columns.hpp"

namespace matchbench {

class TableRows {
 public:
  /// The plan's groups. The sides come first, so that a side is its own index.
  enum Group : std::size_t { probe, reference, kind, pair_id, rating };

  TableRows(const Sheet& sheet, ColumnPlan plan)
      : columns(read_columns(sheet, plan)), sheet_(sheet), plan_(std::move(plan)) {}

  /// One of the sheet's columns, with a row for each tuple of a group that holds it.
  const Labels& labels(Group group, std::size_t column) const;
  /// Likewise in the group `kind`, where the columns of evidence are.
  const Labels& labels(const ColumnProfile& column) const { return labels(kind, column.index); }
  /// Takes out the rows of the tuples that are marked, and gives their number.
  std::size_t leave_out(Group group, const std::vector<bool>& tuples);

  /// Of a row. It outlives this.
  Locator row_locator() const;
  /// Of a tuple's first row.
  Locator tuple_locator(std::size_t group) const;

  Columns columns;
  std::vector<bool> omitted;  ///< Which of the file's rows were taken out; empty if none.
  std::size_t attacks = 0;    ///< How many of those were attacks.

 private:
  const Sheet& sheet_;
  ColumnPlan plan_;
};

}  // namespace matchbench
