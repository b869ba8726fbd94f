// A table may stack the rows of several systems, whose scores must not be pooled. It shows by a column's
// name, by pairs that come twice, or by the scores themselves.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "formats/evidence/checks.hpp"
#include "formats/limits.hpp"

namespace matchbench {
namespace {

std::string systems_advice(const std::string& column, const std::string& value) {
  return "make a system of each, as with " +
         both_ways(as_key("only", column, value), as_flag("systems_from", column));
}

[[noreturn]] void refuse_pooling(const std::string& column, const std::string& value,
                                 const std::string& cause, const Location& where) {
  throw InputError(cause, where,
                   fmt::format("{}; if the rows are all one system's, state {}",
                               systems_advice(column, value), setting("ignore", column)));
}

std::vector<std::string> cells_on_line(const Sheet& sheet, std::size_t line) {
  std::size_t start = 0;
  while (--line != 0 && start < sheet.text().size())
    start = std::min(sheet.text().find('\n', start), sheet.text().size() - 1) + 1;
  RowScanner scanner(sheet.text(), start, std::min(start + 1, sheet.text().size()), sheet.delimiter);
  const auto rows = scanner.next();
  return rows.empty() ? std::vector<std::string>()
                      : std::vector<std::string>(rows[0].cells, rows[0].cells + rows[0].size);
}

/// The rows that have one value of a column.
struct Part {
  std::array<std::size_t, 2> counts{};  ///< Non-mated, then mated.
  std::vector<double> non_mated;        ///< The first scores, in the order of the rows.
};

std::vector<Part> parts_by(const Labels& column, const Listing& listing) {
  constexpr std::size_t most_scores = 5000;
  std::vector<Part> parts(column.names.size());
  for (std::uint32_t entry = 0; entry < listing.size(); ++entry) {
    Part& part = parts[column.codes[listing.pairs.kind[entry]]];
    const bool mated = is_mated(listing.pairs, entry);
    ++part.counts.at(mated ? 1 : 0);
    if (!mated && part.non_mated.size() < most_scores) part.non_mated.push_back(listing.scores[0][entry]);
  }
  return parts;
}

/// From the tenth percentile to the ninetieth.
std::pair<double, double> bulk_of(std::vector<double> scores) {
  std::erase_if(scores, [](double score) { return !std::isfinite(score); });
  if (scores.empty()) return {NAN, NAN};
  std::ranges::sort(scores);
  return {scores[scores.size() / 10], scores[scores.size() * 9 / 10]};
}

/// One system's non-mated scores differ far less between cohorts.
bool on_different_scales(const Part& a, const Part& b) {
  constexpr double widths_apart = 5;
  const auto [a_low, a_high] = bulk_of(a.non_mated);
  const auto [b_low, b_high] = bulk_of(b.non_mated);
  const auto [narrow, wide] = std::minmax({a_high - a_low, b_high - b_low});
  return narrow > 0 && (a_high < b_low || b_high < a_low || wide > widths_apart * narrow);
}

/// Whether the scores rise and fall together, as two systems' do on one list of pairs.
bool go_together(const Part& a, const Part& b) {
  if (a.counts != b.counts) return false;
  double products = 0;
  double a_squares = 0;
  double b_squares = 0;
  for (std::size_t i = 1; i < a.non_mated.size(); ++i) {
    const double a_step = a.non_mated[i] - a.non_mated[i - 1];
    const double b_step = b.non_mated[i] - b.non_mated[i - 1];
    if (!std::isfinite(a_step + b_step)) continue;
    products += a_step * b_step;
    a_squares += a_step * a_step;
    b_squares += b_step * b_step;
  }
  const double chance = 6 / std::sqrt(static_cast<double>(a.non_mated.size()));
  return products > std::max(0.5, chance) * std::sqrt(a_squares * b_squares);
}

/// Each system has about the same pairs, unlike the parts of a column that is made from the scores.
bool are_comparable(const Part& a, const Part& b) {
  constexpr std::size_t fewest = 30;
  const auto are_near = [](std::size_t x, std::size_t y) { return 5 * std::min(x, y) >= 4 * std::max(x, y); };
  return a.counts[0] >= fewest && a.counts[1] > 0 && std::ranges::equal(a.counts, b.counts, are_near);
}

bool is_sorted(const Part& part) {
  return std::ranges::is_sorted(part.non_mated) || std::ranges::is_sorted(part.non_mated, std::greater());
}

}  // namespace

void refuse_named_systems(const TableRows& rows, const Reading& table) {
  for (const Column* column : table.all(ColumnRole::system)) {
    const Labels& labels = rows.labels(*column);
    const auto& values = labels.names;
    if (std::ranges::all_of(values, [&](const auto& value) { return is_same_value(value, values[0]); }))
      continue;
    const std::string& name = column->name;
    refuse_pooling(name, values[0],
                   fmt::format("{} seems to name {} systems, such as {} and {}, whose scores would be pooled",
                               shown(name), with_commas(values.size()), shown(values[0]), shown(values[1])),
                   rows.tuple_locator(TableRows::kind)(labels.codes.size() - 1));
  }
}

void refuse_unnamed_systems(const Listing& listing, const TableRows& rows, const Reading& table) {
  if (table.has_ids()) return;
  for (const Column* column : columns_where(table.columns, &Column::watched)) {
    const Labels& labels = rows.labels(*column);
    if (labels.names.size() > most_score_columns) continue;
    const auto parts = parts_by(labels, listing);
    for (std::size_t i = 1; i < parts.size(); ++i) {
      if (!are_comparable(parts[0], parts[i])) continue;
      const bool sorted = is_sorted(parts[0]);
      // The first scores of a sorted part say nothing of the rest.
      if (sorted && parts[0].non_mated.size() < parts[0].counts[0]) continue;
      const bool scales = on_different_scales(parts[0], parts[i]);
      // The probes of two cohorts meet the same references in the same order.
      if (!scales && (sorted || column->sided || !go_together(parts[0], parts[i]))) continue;
      const std::string& name = column->name;
      refuse_pooling(
          name, labels.names[0],
          fmt::format("{} seems to name systems, whose scores would be pooled: those of {} and {} {}",
                      shown(name), shown(labels.names[0]), shown(labels.names[i]),
                      scales ? "are on different scales" : "rise and fall together, row by row"),
          table.sheet.locate_header());
    }
  }
}

std::function<std::string(const Location&, const Location&)> telling_apart(const Reading& table) {
  std::vector<std::size_t> columns;
  for (const Column& column : table.columns) {
    const bool of_pair =
        column.role == ColumnRole::none || (column.role == ColumnRole::attribute && !column.sided);
    if (of_pair && column.is_few_valued() && !column.counts_rows && !column.name.empty() &&
        !mentions_bookkeeping(column.name))
      columns.push_back(column.index);
  }
  return [sheet = table.sheet, columns](const Location& first, const Location& second) -> std::string {
    const auto a = cells_on_line(sheet, first.line);
    const auto b = cells_on_line(sheet, second.line);
    for (const auto column : columns) {
      if (column >= std::min(a.size(), b.size()) || a[column] == b[column]) continue;
      return fmt::format(
          "they differ in {}. If that names systems, {}; if it names attempts with one system, state {}",
          shown(sheet.names[column]), systems_advice(sheet.names[column], a[column]),
          setting("repeats", "keep"));
    }
    return "";
  };
}

}  // namespace matchbench
