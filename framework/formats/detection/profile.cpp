#include "formats/detection/profile.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "dataset/words.hpp"
#include "formats/detection/vocabulary.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

std::size_t end_of_head(const Sheet& sheet) {
  RowScanner scanner(sheet.text(), sheet.body, sheet.text().size(), sheet.delimiter);
  std::size_t left = sheet.head.size();
  for (auto rows = scanner.next(); !rows.empty(); rows = scanner.next()) {
    if (left < rows.size()) return static_cast<std::size_t>(rows[left].start - sheet.text().data());
    left -= rows.size();
  }
  return scanner.position();
}

bool counts_rows(const Sheet& sheet, std::size_t column) {
  std::optional<std::uint32_t> before;
  return sheet.head.size() > 2 && std::ranges::all_of(sheet.head, [&](const auto& row) {
           const auto number =
               column < row.size() ? mb::parse_number<std::uint32_t>(row[column]) : std::nullopt;
           const bool follows = number && (!before || *number == *before + 1);
           before = number;
           return follows;
         });
}

/// A few damaged cells change nothing here: the reader reports them.
ColumnProfile classify(const std::map<std::string_view, std::size_t>& cells, DecimalMark mark) {
  ColumnProfile column;
  std::size_t numbers = 0;
  std::size_t truths = 0;
  bool fractions = false;
  bool other_numbers = false;
  for (const auto& [cell, count] : cells) {
    const Number number = read_number(cell, mark);
    if (number.status == Number::missing) continue;
    const bool word = number.status == Number::not_a_number;
    constexpr std::size_t longest_word = 28;
    const bool truth = cell.size() <= longest_word && (is_truth(cell) || (word && is_attack_word(cell)));
    column.values.emplace(cell);
    column.filled += count;
    column.has_words = column.has_words || word;
    numbers += word ? 0 : count;
    truths += truth ? count : 0;
    fractions = fractions || (!word && number.value != std::floor(number.value));
    other_numbers = other_numbers || (!word && !truth);
  }
  column.mostly_truths = 2 * truths > column.filled && !fractions;
  if (column.filled == 0) return column;
  if (column.mostly_truths && !other_numbers)
    column.kind = ColumnProfile::truths;
  else if (2 * numbers < column.filled)
    column.kind = ColumnProfile::text;
  else
    column.kind = fractions ? ColumnProfile::fractions : ColumnProfile::wholes;
  return column;
}

}  // namespace

bool ColumnProfile::has(CellTest test) const { return std::ranges::any_of(values, test); }
bool ColumnProfile::is_all(CellTest test) const {
  return !values.empty() && std::ranges::all_of(values, test);
}

std::vector<std::vector<std::string>> sampled_rows(const Sheet& sheet) {
  constexpr std::size_t places = 24;
  constexpr std::size_t bytes_at_each = 256;
  constexpr std::size_t widest = 200;
  const std::string_view text = sheet.text();
  auto found = sheet.head;
  if (found.empty() || sheet.names.size() > widest || text.size() < sheet.body + bytes_at_each) return found;
  std::size_t reached = end_of_head(sheet);
  for (std::size_t place = 1; place <= places; ++place) {
    const std::size_t from = sheet.body + (text.size() - sheet.body - bytes_at_each) * place / places;
    const std::size_t begin =
        from < reached ? reached : std::min(text.find_first_of("\r\n", from), text.size() - 1) + 1;
    RowScanner scanner(text, begin, std::min(begin + bytes_at_each, text.size()), sheet.delimiter);
    for (auto rows = scanner.next(); !rows.empty(); rows = scanner.next()) {
      for (const Row& row : rows) found.emplace_back(row.cells, row.cells + row.size);
    }
    reached = std::max(begin, scanner.position());
  }
  return found;
}

std::vector<ColumnProfile> profile_columns(const Sheet& sheet, const std::vector<std::string>& failure) {
  auto rows = sampled_rows(sheet);
  // A place may fall within a quoted field, so of the further rows only those of the right width count.
  const auto is_askew = [&](const auto& row) { return row.size() != sheet.head[0].size(); };
  rows.erase(std::remove_if(rows.begin() + std::ssize(sheet.head), rows.end(), is_askew), rows.end());
  std::vector<ColumnProfile> columns;
  for (std::size_t index = 0; index < sheet.names.size(); ++index) {
    std::map<std::string_view, std::size_t> cells;
    for (const auto& row : rows) {
      if (index < row.size()) ++cells[row[index]];
    }
    for (const auto& marker : failure) {
      if (!is_number(marker)) cells.erase(marker);
    }
    ColumnProfile& column = columns.emplace_back(classify(cells, sheet.mark));
    column.index = index;
    column.name = sheet.names[index];
    column.counts_rows = counts_rows(sheet, index);
  }
  return columns;
}

double share_meeting(const Sheet& sheet, std::size_t column, CellTest test) {
  const auto count = std::ranges::count_if(
      sheet.head, [&](const auto& row) { return column < row.size() && test(row[column]); });
  return sheet.head.empty() ? 1 : static_cast<double>(count) / static_cast<double>(sheet.head.size());
}

bool header_is_data(const Sheet& sheet) {
  for (std::size_t column = 0; column < sheet.names.size(); ++column) {
    for (const auto test : {is_number, is_truth_word, is_file_name}) {
      if (test(sheet.names[column]) && share_meeting(sheet, column, test) > 0.5) return true;
    }
  }
  return false;
}

bool is_number(std::string_view text) { return read_number(text, DecimalMark::point).status == Number::fine; }
bool is_number_or_missing(std::string_view text) {
  return read_number(text, DecimalMark::unknown).status != Number::not_a_number;
}
bool is_fraction(std::string_view text) {
  return text.find_first_of(".,") != std::string_view::npos && is_number_or_missing(text);
}
bool is_truth(std::string_view text) { return parse_truth(text).has_value(); }
bool is_truth_word(std::string_view text) { return is_truth(text) && !is_number_or_missing(text); }

}  // namespace matchbench
