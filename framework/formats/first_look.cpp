#include "formats/first_look.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "dataset/words.hpp"
#include "formats/detection/reading.hpp"
#include "formats/limits.hpp"
#include "formats/readers/lists.hpp"
#include "formats/readers/matrices.hpp"
#include "formats/text/columns.hpp"

namespace matchbench {
namespace {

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
  if (pairs->has(Role::truth) && !fractions && pairs->sheet.names.size() <= 3) return true;
  const auto scores = if_readable(file, request, {}, context);
  if (!scores || scores->shape != Reading::rows) return !scores;
  return scores->scores().empty() ? request.column.empty() : scores->scores()[0]->is_truths();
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
std::vector<std::map<std::string, std::string>> stacked_systems(Reading table,
                                                                const std::vector<std::string>& stated) {
  std::vector<std::size_t> columns;
  for (const Column* column : table.all(Role::system)) {
    if (!table.is_filtered_by(*column)) columns.push_back(column->index);
  }
  for (const auto& name : stated) {
    if (const auto column = table.sheet.column(name); std::ranges::count(columns, column) == 0)
      columns.push_back(column);
  }
  if (columns.empty()) return {};
  table.sheet.file = std::make_shared<const FileBytes>(table.sheet.file->path());
  const ColumnGroup group = std::move(read_columns(table.sheet, {{columns}}).groups[0]);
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
  if (reading.shape != Reading::rows || reading.has_subjects() || reading.has(Role::truth))
    return FirstLook::scores;
  return reading.has_ids() || reading.has(Role::pair_id) ? FirstLook::unlabelled : FirstLook::values;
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
  list_columns(reading, found);
  found.stacked = stacked_systems(std::move(reading), looking.systems_from);
  return found;
}

}  // namespace matchbench
