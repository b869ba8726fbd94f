// Tells lists of scores alone.
#include <fmt/core.h>

#include <algorithm>

#include "dataset/notes.hpp"
#include "formats/containers/array_text.hpp"
#include "formats/detection/headerless.hpp"

namespace matchbench {
namespace {

/// The names that R, MATLAB and polars give a nameless column, and any name after the empty one of a column
/// of row numbers.
bool is_default_header(const std::vector<std::string>& row) {
  constexpr auto defaults = std::to_array<std::string_view>({"x", "v1", "var1", "column0"});
  return (row.size() == 1 && among(name_key(row[0]), defaults)) || (row.size() == 2 && row[0].empty());
}

Reading list_in(Sheet sheet, std::size_t first, std::size_t count = 1) {
  return {.shape = Reading::values,
          .title = "a list of scores",
          .sheet = std::move(sheet),
          .first_value = first,
          .value_count = count};
}

std::optional<Reading> as_one_row(const Sheet& sheet) {
  if (sheet.head.size() != 1) return std::nullopt;
  std::span<const std::string> row = sheet.head[0];
  if (row.back().empty()) row = row.first(row.size() - 1);
  // Two or three fields may be ids and a score.
  const bool numbers = row.size() > 3 ? std::ranges::all_of(row, is_number_or_missing)
                                      : row.size() > 1 && std::ranges::all_of(row, is_fraction);
  return numbers ? std::optional(list_in(sheet, 0, row.size())) : std::nullopt;
}

bool is_numbered_list(const Sheet& sheet) {
  if (sheet.names.size() != 2) return false;
  const auto columns = profile_columns(sheet);
  return columns[0].counts_rows && columns[1].is_numbers();
}

/// Lines cut at spaces, so that a decimal comma is not taken for a delimiter, unless they are `row,score`.
Sheet sheet_of_lines(const SharedFile& file) {
  Sheet fields = headerless_sheet(file);
  if (is_numbered_list(fields) || file->bytes().substr(0, 4096).find('"') != std::string_view::npos)
    return fields;
  Sheet lines = headerless_sheet(file, ' ');
  return share_meeting(lines, lines.names.size() - 1, is_number_or_missing) < 0.5 ? fields : lines;
}

void refuse_if_first_line_is_a_name(const Sheet& sheet, const ScoresRequest& request) {
  const std::string& first = sheet.head[0][0];
  const bool is_word = first.find_first_of("0123456789") == std::string::npos && !is_number_or_missing(first);
  if (sheet.names.size() == 1 && is_word && request.failure.empty()) {
    throw InputError(shown(first) + " is not a number", sheet.locate_header(),
                     fmt::format("if it names the list, state {}; if it marks a failed comparison, {}",
                                 setting("column", first), setting("failure", first)));
  }
  const auto is_whole = [](const auto& row) { return !is_fraction(row.back()); };
  constexpr std::size_t fewest_rows = 8;
  if (sheet.names.size() == 1 && sheet.head.size() >= fewest_rows && first == "0" &&
      std::ranges::count_if(sheet.head, is_whole) == 1) {
    throw InputError("the first line may be a score of 0, or the name that pandas gives a column",
                     sheet.locate_header(), "remove it if it is a name, or write `0.0` if it is a score");
  }
}

/// The column of scores under a header, if the first row is one.
std::optional<std::size_t> named_scores(const Sheet& sheet, const ScoresRequest& request) {
  const auto& row = sheet.head[0];
  if (!request.column.empty()) return Sheet{.file = sheet.file, .names = row}.column(request.column);
  if (std::ranges::any_of(row, is_number)) return std::nullopt;
  if (std::ranges::count_if(row, mentions_score) == 1)
    return std::ranges::find_if(row, mentions_score) - row.begin();
  return is_truth_word(row.back()) || is_default_header({row.back()}) ? std::optional(row.size() - 1)
                                                                      : std::nullopt;
}

}  // namespace

void skip_first_row(Sheet& sheet) {
  sheet.names = sheet.head[0];
  RowScanner scanner(sheet.text(), sheet.body, sheet.body + 1, sheet.delimiter);
  scanner.next();
  sheet.body = scanner.position();
  sheet.head.erase(sheet.head.begin());
}

Sheet headerless_sheet(const SharedFile& file, std::optional<char> delimiter) {
  Sheet sheet = sheet_without_header(file, delimiter);
  if (sheet.head.size() > 1 && is_default_header(sheet.head[0])) skip_first_row(sheet);
  return sheet;
}

std::optional<Reading> as_plain_list(const SharedFile& file, const ScoresRequest& request,
                                     const Expected& expected) {
  if (auto row = as_one_row(sheet_without_header(file))) return row;
  const Sheet sheet = sheet_of_lines(file);
  if (is_numbered_list(sheet) && is_number_or_missing(sheet.head[0][1])) return list_in(sheet, 1);
  // `1,5` is a label and a score, unless the truth is elsewhere.
  const auto labelled = [](std::string_view cell) {
    return cell.starts_with("1,") || cell.starts_with("0,") || cell.starts_with("-1,");
  };
  if (sheet.names.size() != 1 || share_meeting(sheet, 0, is_number_or_missing) <= 0.5 ||
      (!expected.truth_elsewhere && share_meeting(sheet, 0, labelled) == 1))
    return std::nullopt;
  return detect_list(file, request);
}

Reading detect_list(const SharedFile& file, const ScoresRequest& request) {
  if (file->is_array() && is_narrow_table(file->arrays()[0])) {
    // Indices may stand beside the scores. Columns that are all whole may all be scores.
    const auto text = std::make_shared<const FileBytes>(file->path(), table_text(file->arrays()));
    if (std::ranges::any_of(profile_columns(sheet_of_lines(text)), &ColumnProfile::is_fractions))
      return detect_list(text, request);
  }
  if (file->is_array()) return {Reading::array, "an array", {file}};
  if (auto row = as_one_row(sheet_without_header(file))) return std::move(*row);
  Sheet sheet = sheet_of_lines(file);
  if (const auto column = named_scores(sheet, request)) {
    skip_first_row(sheet);
    return list_in(std::move(sheet), *column);
  }
  const auto columns = profile_columns(sheet, request.failure);
  const auto fractions = columns_where(columns, &ColumnProfile::is_fractions);
  if (fractions.size() > 1) {
    throw InputError("a line holds several numbers that may be scores", sheet.locate_header(),
                     is_number(sheet.head[0].back())
                         ? "keep only the column of scores"
                         : "name one, as with " + setting("column", sheet.head[0][fractions[0]->index]));
  }
  refuse_if_first_line_is_a_name(sheet, request);
  const std::size_t column = fractions.empty() ? columns.size() - 1 : fractions[0]->index;
  return list_in(std::move(sheet), column);
}

}  // namespace matchbench
