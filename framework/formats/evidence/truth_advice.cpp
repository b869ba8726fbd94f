#include "formats/evidence/truth_advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "dataset/notes.hpp"

namespace matchbench {
namespace {

/// Two columns that sometimes agree may be the subjects.
std::string subjects_advice(const Reading& table) {
  const auto columns = columns_where(table.columns, [&](const Column& column) {
    const bool sample_id = table.has_ids() && std::ranges::count(id_roles, column.role) != 0;
    return table.sheet.headed && !sample_id && !column.is_fractions() && column.values.size() > 2 &&
           !column.counts_rows && !is_bookkeeping_name(column.sided ? column.sided->rest : column.name);
  });
  for (const Column* first : columns) {
    for (const Column* second : columns) {
      const auto agree = [&](const auto& row) {
        return second->index < row.size() && row[first->index] == row[second->index];
      };
      if (first >= second || std::ranges::none_of(table.sheet.head, agree)) continue;
      return fmt::format(
          "if {} and {} name the two people, state {}", shown(first->name), shown(second->name),
          settings("names", {{"probe_subject", first->name}, {"reference_subject", second->name}}));
    }
  }
  return "";
}

/// Values that name their class may be the truth, whatever their column is called.
std::string kinds_advice(const Reading& table) {
  for (const Column& column : table.columns) {
    const auto names_impostors = [](std::string_view value) { return class_of_kind(value) == false; };
    if (!column.is_free() || !column.is_few_valued() || !column.has(names_impostors)) continue;
    std::vector<std::string> mated(column.values.begin(), column.values.end());
    std::erase_if(mated, [](const auto& value) { return !class_of_kind(value).value_or(false); });
    if (mated.empty()) continue;
    return fmt::format("if {} is the truth, state {}", shown(column.name),
                       repeated_setting("mated_if", column.name, mated));
  }
  return "";
}

/// A column of two values may be the truth, or of a few if its name hints at it.
std::string classes_advice(const Reading& table) {
  constexpr std::size_t most_classes = 6;
  if (std::string kinds = kinds_advice(table); !kinds.empty()) return kinds;
  auto columns = columns_where(table.columns, [&](const Column& column) {
    return (column.is_free() || column.role == ColumnRole::possible_score) && !column.sided &&
           column.varies() && !column.is_fractions() && as_truth(column.name) &&
           column.values.size() <= (mentions_truth(column.name) ? most_classes : 2);
  });
  if (columns.empty()) return "";
  std::ranges::stable_partition(columns, mentions_truth, &Column::name);
  const std::vector<std::string> values(columns[0]->values.begin(), columns[0]->values.end());
  return fmt::format("if {} is the truth, {}", shown(columns[0]->name),
                     choice_of_value(columns[0]->name, values));
}

/// Two columns of scores may be those of a triplet's two pairs.
std::string two_lists_advice(const Reading& table) {
  ColumnList lists = table.scores();
  if (lists.size() > 2)
    std::erase_if(lists, [](const Column* column) { return !class_of_kind(column->name); });
  if (!table.sheet.headed || lists.size() != 2) return "";
  if (class_in_name(lists[0]->name) == false || class_in_name(lists[1]->name) == true)
    std::swap(lists[0], lists[1]);
  return fmt::format(
      "if {} holds scores of mated pairs and {} of non-mated ones, state {}", shown(lists[0]->name),
      shown(lists[1]->name),
      settings("names", {{"mated_score", lists[0]->name}, {"non_mated_score", lists[1]->name}}));
}

}  // namespace

std::string choice_of_value(const std::string& column, std::span<const std::string> values) {
  std::vector<std::string> choices;
  for (const auto& value : values) choices.push_back(setting("mated_if", column, value));
  return "say which value means mated: " + join(choices, " or ");
}

std::string missing_truth_advice(const Reading& table) {
  const std::string advice = either({subjects_advice(table), classes_advice(table)});
  const bool named_lists = std::ranges::any_of(
      table.scores(), [](const Column* column) { return class_of_kind(column->name) == false; });
  return either({advice.empty() || named_lists ? two_lists_advice(table) : "", advice});
}

std::string overruling_advice(const Reading& table) {
  if (!table.sheet.headed || !table.has_subjects()) return "";
  const std::vector names{table.find(ColumnRole::probe_subject)->name,
                          table.find(ColumnRole::reference_subject)->name};
  return "if it is right, as for one person's two eyes, state " + repeated_setting("ignore", names);
}

}  // namespace matchbench
