#include "formats/detection/people_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "dataset/dictionary.hpp"
#include "dataset/notes.hpp"
#include "formats/detection/profile.hpp"

namespace matchbench {
namespace {

bool numbers_rows(const Table& table, std::size_t column) {
  if (!is_row_number_name(table.columns()[column])) return false;
  // A data frame that was filtered or sorted keeps its old row numbers.
  const Labels cells = table.ids(column);
  return std::ranges::all_of(cells.names, [](const std::string& cell) {
    return cell.find_first_not_of("0123456789") == std::string::npos && (cell.size() == 1 || cell[0] != '0');
  });
}

/// How far a column's name says that it holds the subjects' ids: 0 is best.
std::size_t key_rank(const std::string& name) {
  constexpr std::size_t after_named = 100;
  if (const auto rank = as_subject(name)) return *rank;
  const std::string words = '_' + snake_case(name) + '_';
  return after_named + (words == "_id_" ? 0 : words.find("_id_") != std::string::npos ? 1 : 2);
}

}  // namespace

std::optional<std::size_t> column_called(const Table& table, NameRank rank) {
  std::optional<std::pair<std::size_t, std::string>> best;
  for (const std::string& name : table.columns()) {
    auto found = name_key(name).empty() ? std::nullopt : rank(name);
    if (!found && name.size() > 2 && name.ends_with('s'))
      found = rank(name.ends_with("ies") ? name.substr(0, name.size() - 3) + 'y'
                                         : name.substr(0, name.size() - 1));
    if (found && (!best || *found < best->first)) best = {*found, name};
  }
  return best ? table.find(best->second) : std::nullopt;
}

std::size_t key_column(const Table& table, std::span<const std::string> wanted) {
  const auto& names = table.columns();
  const auto meeting = [&](std::size_t column) {
    return wanted.size() -
           std::ranges::count(Dictionary(table.ids(column).names).find(wanted), Dictionary::absent);
  };
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (!numbers_rows(table, column)) columns.push_back(column);
  }
  std::ranges::stable_sort(columns, {}, [&](std::size_t column) { return key_rank(names[column]); });
  for (const auto column : columns) {
    const std::size_t met = meeting(column);
    // Ages may meet some subjects too.
    const bool named = key_rank(names[column]) < key_rank("");
    const bool id_like =
        !mentions_bookkeeping(names[column]) && table.ids(column).names.size() == table.rows();
    if (met != 0 && (named || (2 * met > std::min(wanted.size(), table.rows()) && (column == 0 || id_like))))
      return column;
  }
  if (numbers_rows(table, 0) && meeting(0) != 0) {
    const std::string first = names[0].empty() ? "1" : names[0];
    throw InputError(
        "only the first column has the subjects' ids, but it seems just to number the rows", table.header(),
        either({"add a column `subject`; if the first is meant, state " + setting("names", "subject", first),
                subject_advice(table, {{"id", first}})}));
  }
  return columns.empty() ? 0 : columns[0];
}

std::optional<std::size_t> column_called(const Table& table, std::span<const std::string_view> names) {
  for (const auto name : names) {
    if (const auto column = table.find(name)) return column;
    const std::string plural = name.ends_with("ty") ? std::string(name.substr(0, name.size() - 1)) + "ies"
                                                    : std::string(name) + (name.ends_with('s') ? "es" : "s");
    if (const auto column = name.empty() ? std::nullopt : table.find(plural)) return column;
  }
  return std::nullopt;
}

std::optional<std::size_t> label_column(const Table& table) {
  constexpr auto names = std::to_array<std::string_view>(
      {"pid", "spk", "name", "id", "label", "y", "target", "class", "classname", "classid", "arr1"});
  for (const auto& name : names) {
    const auto column = column_called(table, {&name, 1});
    const std::size_t values = column ? table.ids(*column).names.size() : 0;
    const bool may_name_samples = name == "name" || name == "id";
    if (values > 2 && (values < table.rows() || !may_name_samples)) return column;
  }
  return std::nullopt;
}

std::string subject_advice(const Table& table,
                           const std::vector<std::pair<std::string, std::string>>& other) {
  constexpr std::size_t most_offered = 4;
  std::vector<std::string> choices;
  for (std::size_t column = 0; column < table.columns().size() && choices.size() < most_offered; ++column) {
    const std::size_t values = table.ids(column).names.size();
    if (values < 2 || values == table.rows() || table.columns()[column].empty()) continue;
    auto names = other;
    names.emplace_back("subject", table.columns()[column]);
    choices.push_back(settings("names", names));
  }
  if (choices.empty()) return "";
  return fmt::format("name the column of subjects in {}, as with {}", shown_file(table.header().file),
                     join(choices, " or "));
}

std::optional<std::size_t> column_of_files(const Table& table) {
  for (std::size_t column = 0; column < table.columns().size(); ++column) {
    if (is_file_name(table.text(0, column)) && table.ids(column).names.size() == table.rows()) return column;
  }
  return std::nullopt;
}

}  // namespace matchbench
