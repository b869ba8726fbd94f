#include "formats/detection/contents.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

#include "dataset/words.hpp"
#include "formats/detection/vocabulary.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::size_t end_of_head(const Sheet& sheet) {
  RowScanner scanner(sheet.text(), sheet.body, sheet.text().size(), sheet.delimiter);
  std::size_t left = sheet.head.size();
  for (auto rows = scanner.next(); !rows.empty(); rows = scanner.next()) {
    if (left < rows.size()) return static_cast<std::size_t>(rows[left].start - sheet.text().data());
    left -= rows.size();
  }
  return scanner.position();
}

/// A few rows from each of some places up to the file's end, since many files are sorted. A place may fall
/// within a quoted field, so only rows of the right width count.
Rows rows_further_on(const Sheet& sheet) {
  constexpr std::size_t places = 24;
  constexpr std::size_t bytes_at_each = 256;
  constexpr std::size_t widest = 200;
  const std::string_view text = sheet.text();
  Rows found;
  if (sheet.names.size() > widest || text.size() < sheet.body + bytes_at_each) return found;
  std::size_t reached = end_of_head(sheet);
  for (std::size_t place = 1; place <= places; ++place) {
    const std::size_t from = sheet.body + (text.size() - sheet.body - bytes_at_each) * place / places;
    const std::size_t begin =
        from < reached ? reached : std::min(text.find_first_of("\r\n", from), text.size() - 1) + 1;
    RowScanner scanner(text, begin, std::min(begin + bytes_at_each, text.size()), sheet.delimiter);
    for (auto rows = scanner.next(); !rows.empty(); rows = scanner.next()) {
      for (const Row& row : rows) {
        if (row.size == sheet.head[0].size()) found.emplace_back(row.cells, row.cells + row.size);
      }
    }
    reached = std::max(begin, scanner.position());
  }
  return found;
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
ColumnContents classify(const std::map<std::string_view, std::size_t>& cells, DecimalMark mark) {
  ColumnContents column;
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
    column.kind = ColumnContents::truths;
  else if (2 * numbers < column.filled)
    column.kind = ColumnContents::text;
  else
    column.kind = fractions ? ColumnContents::fractions : ColumnContents::wholes;
  return column;
}

}  // namespace

bool ColumnContents::has(bool (*test)(std::string_view)) const { return std::ranges::any_of(values, test); }
bool ColumnContents::is_all(bool (*test)(std::string_view)) const {
  return !values.empty() && std::ranges::all_of(values, test);
}

TableContents contents_of(const Sheet& sheet, const std::vector<std::string>& failure) {
  const Rows further = sheet.head.empty() ? Rows() : rows_further_on(sheet);
  TableContents contents;
  for (std::size_t column = 0; column < sheet.names.size(); ++column) {
    std::map<std::string_view, std::size_t> cells;
    for (const Rows* rows : {&sheet.head, &further}) {
      for (const auto& row : *rows) {
        if (column < row.size()) ++cells[row[column]];
      }
    }
    for (const auto& marker : failure) {
      if (!is_number(marker)) cells.erase(marker);
    }
    contents.push_back(classify(cells, sheet.mark));
    contents.back().counts_rows = counts_rows(sheet, column);
  }
  return contents;
}

double share_meeting(const Sheet& sheet, std::size_t column, bool (*test)(std::string_view)) {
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

bool is_file_name(std::string_view text) {
  const std::size_t dot = text.rfind('.');
  return dot != std::string_view::npos && text.size() - dot >= 4 && text.size() - dot <= 5 &&
         std::isalpha(static_cast<unsigned char>(text[dot + 1])) != 0;
}

}  // namespace matchbench
