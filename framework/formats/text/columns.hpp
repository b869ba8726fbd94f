// Reads chosen columns of a table of any size, in parallel.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/buffer.hpp"
#include "formats/text/sheet.hpp"
#include "protocol/samples.hpp"

namespace matchbench {

class Dictionary;
struct IdIndex;

/// What a system writes in place of a score when a comparison fails.
struct FailureMarkers {
  explicit FailureMarkers(const std::vector<std::string>& typed = {});

  std::vector<double> numbers;
  std::vector<std::string> words;  ///< Folded.
  bool any_word = false;           ///< For a column that is only looked at.
};

struct ColumnPlan {
  /// Adjacent columns of scores, which are stored row by row.
  struct Numbers {
    std::size_t first, count;
    FailureMarkers failure;
  };
  /// Columns of text that vary together, such as a sample's id, subject and attributes.
  std::vector<std::vector<std::size_t>> groups;
  std::vector<Numbers> numbers;
  /// For ids in the first two groups, of one column each: whether to number them together in an index...
  bool index_ids = false;
  /// ...which takes this dictionary for its own, if that has them all...
  std::shared_ptr<const Dictionary> likely_ids;
  /// ...or the index in which to look them up first.
  const IdIndex* known_ids = nullptr;
};

/// The distinct tuples of a group of columns, in order of first appearance.
struct ColumnGroup {
  std::size_t count = 1;
  std::vector<Labels> columns;  ///< Each with a row for each tuple.
  Buffer<std::uint32_t> codes;  ///< The tuple in each of the table's rows. Empty if there are no columns.

  std::size_t first_row(std::size_t tuple) const;
};

struct Columns {
  std::size_t rows = 0;
  std::vector<ColumnGroup> groups;
  std::vector<Buffer<double>> numbers;  ///< NaN for a failure.
  std::shared_ptr<const IdIndex> index;
  /// All ids were among `known_ids`. Their codes are then its rows, and they have no labels.
  bool ids_known = false;
};

/// One cell, as `read_columns` would read it.
double read_score(const Sheet& sheet, const Row& row, std::size_t column, const FailureMarkers& failure);

/// The result, and the fault that is thrown if there are several, do not depend on the number of threads.
Columns read_columns(const Sheet& sheet, const ColumnPlan& plan);

}  // namespace matchbench
