#include "formats/evidence/table_rows.hpp"

#include <algorithm>

#include "dataset/dictionary.hpp"
#include "dataset/listing.hpp"

namespace matchbench {

const Labels& TableRows::labels(Group group, std::size_t column) const {
  const auto& planned = plan_.groups[group];
  return columns.groups[group].columns[std::ranges::find(planned, column) - planned.begin()];
}

std::size_t TableRows::leave_out(Group group, const std::vector<bool>& tuples) {
  if (std::ranges::count(tuples, true) == 0) return 0;
  std::vector<bool> marked(columns.rows);
  for (std::size_t row = 0; row < columns.rows; ++row) marked[row] = tuples[columns.groups[group].codes[row]];
  const auto count = static_cast<std::size_t>(std::ranges::count(marked, true));
  mark_again(omitted, marked);
  columns.rows -= count;
  columns.index.reset();
  for (auto& numbers : columns.numbers) erase_marked(numbers, marked);
  for (auto& each : columns.groups) {
    if (each.columns.empty()) continue;
    erase_marked(each.codes, marked);
    const auto kept = renumber(each.codes, each.count);
    each.count = kept.size();
    for (auto& labels : each.columns)
      labels =
          labels_of(kept.size(), [&](std::size_t tuple) { return std::string_view(labels[kept[tuple]]); });
  }
  return count;
}

Locator TableRows::row_locator() const {
  return [sheet = sheet_, omitted = omitted](std::size_t row) {
    return sheet.locate_row(place_among(omitted, row));
  };
}

Locator TableRows::tuple_locator(std::size_t group) const {
  return [this, group](std::size_t tuple) { return row_locator()(columns.groups[group].first_row(tuple)); };
}

}  // namespace matchbench
