#include "formats/first_look.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "dataset/words.hpp"
#include "formats/detection/reading.hpp"
#include "formats/evidence/spread.hpp"
#include "formats/limits.hpp"
#include "formats/readers/lists.hpp"
#include "formats/readers/matrices.hpp"
#include "formats/text/columns.hpp"

namespace matchbench {
namespace {

/// The sheet was made from only the start of its file.
Columns read_whole(Sheet sheet, const ColumnPlan& plan) {
  sheet.file = std::make_shared<const FileBytes>(sheet.file->path());
  return read_columns(sheet, plan);
}

/// Adds `columns` to the plan, with any word in them as a failure.
Columns read_numbers(const Reading& table, std::span<Column* const> columns, ColumnPlan plan = {}) {
  FailureMarkers lenient;
  lenient.any_word = true;
  for (const Column* column : columns) plan.numbers.push_back({column->index, 1, lenient});
  return read_whole(table.sheet, plan);
}

std::optional<Reading> if_readable(const SharedFile& file, const ScoresRequest& request,
                                   const Expected& expected, InputContext& context) {
  try {
    return detect_reading(file, request, expected, context);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool holds_truth(const SharedFile& file, const ScoresRequest& request, InputContext& context) {
  if (file->is_array()) return is_array_of_truth(*file);
  if (is_openbr(file->bytes())) return file->bytes().find("\nMB ") < file->bytes().find("\nMF ");
  const auto pairs = if_readable(file, truth_request(request), {Expected::truth}, context);
  if (!pairs) return false;
  const bool fractions = std::ranges::any_of(pairs->columns, &Column::is_fractions);
  if (pairs->shape == Reading::two_lines || (pairs->shape == Reading::lfw && pairs->sheet.names.size() <= 2))
    return true;
  // A list of trials may describe them with a few numbers, such as levels of noise.
  const auto describes = [](const Column* column) {
    return column->is_few_valued() && !mentions_score(column->word);
  };
  if (pairs->sheet.headed)
    return std::ranges::all_of(pairs->scores(), describes) && !pairs->sheet.find(request.column);
  // Whole numbers may be ids or scores.
  if (pairs->has(ColumnRole::truth) && !fractions && pairs->sheet.names.size() <= 3) return true;
  const auto scores = if_readable(file, request, {}, context);
  if (!scores || scores->shape != Reading::rows) return !scores;
  return scores->scores().empty() ? request.column.empty() : scores->scores()[0]->is_truths();
}

/// Each row's class by the table's own truth or subjects. Which class is mated does not matter here.
std::vector<bool> classes_in(const Columns& read) {
  const auto cell = [&](std::size_t group, std::size_t row) -> const std::string& {
    return read.groups[group].columns[0][read.groups[group].codes[row]];
  };
  std::vector<bool> classes(read.rows);
  for (std::size_t row = 0; row < read.rows; ++row)
    classes[row] = read.groups.size() == 2 ? cell(0, row) == cell(1, row) : read.groups[0].codes[row] == 0;
  return classes;
}

/// Whether there are enough of both to tell, and their means are within chance and a third of a deviation.
bool are_alike(const Spread& a, const Spread& b) {
  constexpr double fewest = 30;
  return std::min(a.count, b.count) >= fewest && !means_differ(a, b) &&
         3 * std::abs(a.mean() - b.mean()) <= std::sqrt((a.variance() + b.variance()) / 2);
}

/// Beside a column that is called a score, one that is not must tell the classes apart to count as a system.
void pass_over_chance_columns(Reading& table) {
  const auto unnamed = columns_where(table.columns, [](const Column& column) {
    return column.role == ColumnRole::possible_score && !mentions_score(column.word) &&
           !is_network_word(column.word);
  });
  if (unnamed.empty() || std::ranges::none_of(table.scores(), mentions_score, &Column::word)) return;
  ColumnPlan plan;
  if (table.has_subjects())
    plan.groups = {{table.find(ColumnRole::probe_subject)->index},
                   {table.find(ColumnRole::reference_subject)->index}};
  else if (table.has(ColumnRole::truth) && table.truths()[0]->standing <= Standing::likely &&
           table.truths()[0]->values.size() <= 2)
    plan.groups = {{table.truths()[0]->index}};
  else
    return;
  const Columns read = read_numbers(table, unnamed, plan);
  const auto classes = classes_in(read);
  for (std::size_t i = 0; i < unnamed.size(); ++i) {
    std::array<Spread, 2> spreads;
    for (std::size_t row = 0; row < read.rows; ++row)
      spreads.at(classes[row] ? 1 : 0).add(read.numbers[i][row]);
    if (are_alike(spreads[0], spreads[1])) unnamed[i]->role = ColumnRole::none;
  }
}

/// Beside other scores, a column with no number in it is a system that was never run.
void pass_over_empty_columns(Reading& table) {
  const auto blank = columns_where(table.columns, [](const Column& column) {
    return column.role == ColumnRole::possible_score && column.kind == Column::empty;
  });
  if (blank.empty() || blank.size() == table.scores().size()) return;
  const Columns read = read_numbers(table, blank);
  for (std::size_t i = 0; i < blank.size(); ++i) {
    if (std::ranges::all_of(read.numbers[i], [](double score) { return std::isnan(score); }))
      blank[i]->role = ColumnRole::none;
  }
}

void list_columns(const Reading& table, FirstLook& found) {
  const Sheet& sheet = table.sheet;
  if (table.scores().size() > most_score_columns) {
    throw InputError(
        fmt::format("more than the limit of {} columns may hold scores", with_commas(most_score_columns)),
        sheet.locate_header(), "choose some with `--column`");
  }
  if (!sheet.headed && table.scores().size() < 2) return;
  for (const Column* column : table.scores()) found.columns.push_back(column->name);
  for (const Column* column : columns_where(table.columns, &Column::is_passed_over))
    found.passed_over.push_back(column->name);
}

/// Nothing if there is one system, or if there are so many that the reader had better ask.
std::vector<std::map<std::string, std::string>> stacked_systems(const Reading& table,
                                                                const std::vector<std::string>& stated) {
  std::vector<std::size_t> columns;
  for (const Column* column : table.all(ColumnRole::system)) {
    if (!table.is_filtered_by(*column)) columns.push_back(column->index);
  }
  for (const auto& name : stated) {
    if (const auto column = table.sheet.column(name); std::ranges::count(columns, column) == 0)
      columns.push_back(column);
  }
  if (columns.empty()) return {};
  const ColumnGroup group = std::move(read_whole(table.sheet, {{columns}}).groups[0]);
  constexpr std::size_t most_unasked = 40;
  if (group.count < 2 || group.count > (stated.empty() ? most_unasked : most_score_columns)) return {};
  std::vector<std::map<std::string, std::string>> systems(group.count);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (std::size_t system = 0; system < group.count && group.columns[i].names.size() > 1; ++system)
      systems[system][table.sheet.names[columns[i]]] = group.columns[i][system];
  }
  // `only` takes `Alpha` for `alpha`, so they are one system.
  std::set<std::string> seen;
  std::erase_if(systems, [&](const auto& values) {
    std::string key;
    for (const auto& [column, value] : values) key += folded(value) + '\n';
    return !seen.insert(key).second;
  });
  return systems;
}

FirstLook::Holds what_it_holds(const Reading& reading) {
  if (reading.shape == Reading::array) {
    const mb::Matrix matrix = npy_in(*reading.sheet.file);
    return std::min(matrix.rows, matrix.columns) == 1 ? FirstLook::values : FirstLook::scores;
  }
  if (reading.shape == Reading::values) return FirstLook::values;
  if (reading.shape != Reading::rows || reading.has_subjects() || reading.has(ColumnRole::truth))
    return FirstLook::scores;
  return reading.has_ids() || reading.has(ColumnRole::pair_id) ? FirstLook::unlabelled : FirstLook::values;
}

}  // namespace

FirstLook first_look(const ScoresRequest& request, const Looking& looking) {
  InputContext context{.attributes = looking.attributes};
  const auto file = std::make_shared<const FileBytes>(request.file, Location(), true);
  if (looking.company && holds_truth(file, request, context)) return {FirstLook::truth};
  const Expected expected{.truth_elsewhere = looking.company || looking.samples || !request.truth.empty() ||
                                             !request.subject_from.empty()};
  Reading reading = detect_reading(file, request, expected, context);
  FirstLook found{what_it_holds(reading)};
  if (reading.shape != Reading::rows) return found;
  if (request.column.empty() && reading.sheet.headed) {
    pass_over_empty_columns(reading);
    pass_over_chance_columns(reading);
  }
  list_columns(reading, found);
  found.stacked = stacked_systems(reading, looking.systems_from);
  return found;
}

}  // namespace matchbench
