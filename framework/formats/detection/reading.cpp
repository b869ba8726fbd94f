#include "formats/detection/reading.hpp"

#include <algorithm>

namespace matchbench {

bool Column::is_passed_over() const {
  const bool counts =
      is_wholes() && !is_few_valued() && !counts_rows && !sided && !mentions_bookkeeping(name);
  return is_free() && !name.empty() && (is_fractions() || counts);
}

const Column* Reading::find(ColumnRole role) const {
  const auto found = std::ranges::find(columns, role, &Column::role);
  return found == columns.end() ? nullptr : &*found;
}

ColumnList Reading::all(ColumnRole role) const {
  return columns_where(columns, [&](const Column& column) { return column.role == role; });
}

ColumnList Reading::scores() const {
  ColumnList found = all(ColumnRole::possible_score);
  if (has(ColumnRole::score)) found.insert(found.begin(), find(ColumnRole::score));
  return found;
}

ColumnList Reading::truths() const {
  ColumnList found = all(ColumnRole::truth);
  std::ranges::stable_sort(found, {}, &Column::standing);
  return found;
}

bool Reading::is_filtered_by(const Column& column) const {
  return std::ranges::count(filters, column.index, &RowFilter::column) != 0;
}

}  // namespace matchbench
