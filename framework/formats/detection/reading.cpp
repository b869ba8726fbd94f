#include "formats/detection/reading.hpp"

#include <algorithm>

namespace matchbench {

bool Column::is_passed_over() const {
  const bool counts =
      is_wholes() && !is_few_valued() && !counts_rows && !sided && !mentions_bookkeeping(name);
  return is_free() && !name.empty() && (is_fractions() || counts);
}

const Column* Reading::find(Role role) const {
  const auto found = std::ranges::find(columns, role, &Column::role);
  return found == columns.end() ? nullptr : &*found;
}

ColumnList Reading::all(Role role) const {
  return columns_where(columns, [&](const Column& column) { return column.role == role; });
}

ColumnList Reading::scores() const {
  ColumnList found = all(Role::possible_score);
  if (has(Role::score)) found.insert(found.begin(), find(Role::score));
  return found;
}

ColumnList Reading::truths() const {
  ColumnList found = all(Role::truth);
  std::ranges::stable_sort(found, {}, &Column::standing);
  return found;
}

bool Reading::is_filtered_by(const Column& column) const {
  return std::ranges::count(filters, column.index, &RowFilter::column) != 0;
}

}  // namespace matchbench
