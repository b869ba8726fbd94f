// The roles that columns get by their profiles alone, once the names have had their say.
#include <algorithm>
#include <array>

#include "dataset/words.hpp"
#include "formats/detection/roles.hpp"

namespace matchbench {
namespace {

template <class Test>
std::vector<Column*> free_where(Reading& table, const Test& test) {
  return columns_where(table.columns, [&](const Column& column) { return column.is_free() && test(column); });
}

void take_as_ids(const std::vector<Column*>& two, const Expected& expected) {
  const std::size_t first = expected.reference_first.value_or(false) ? 1 : 0;
  two[0]->role = id_roles.at(first);
  two[1]->role = id_roles.at(1 - first);
}

/// Where only one side has its ids, a column that is named like theirs has the other's: `ref_file`,
/// `com_file`.
void take_if_other_side(const Reading& table, Column& files) {
  for (const std::size_t side : {0, 1}) {
    const Column* known = table.find(id_roles.at(1 - side));
    if (known != nullptr && !table.has(id_roles.at(side)) && !files.sided && known->is_all(is_file_name) &&
        words_of(files.word).back() == words_of(known->word).back())
      files.role = id_roles.at(side);
  }
}

/// Two columns of files name the samples. Beside them, `id1` and `id2` are people if each has several files.
void take_files(Reading& table, const ScoresRequest& request, const Expected& expected) {
  const auto files = free_where(table, [](const Column& column) { return column.is_all(is_file_name); });
  if (files.size() == 1) take_if_other_side(table, *files[0]);
  if (files.size() != 2) return;
  const auto has_several_files = [&](std::size_t side) {
    const Column* id = table.find(id_roles.at(side));
    return id != nullptr && !table.has(subject_roles.at(side)) && !id->has(is_file_name) &&
           3 * id->values.size() <= 2 * files[1]->values.size();
  };
  if (!request.names.contains("probe_id") && table.has(ColumnRole::truth) && has_several_files(0) &&
      has_several_files(1)) {
    for (const std::size_t side : {0, 1}) take_ids_for_subjects(table, side);
  }
  if (!table.has(ColumnRole::probe_id) && !table.has(ColumnRole::reference_id)) take_as_ids(files, expected);
}

/// Two columns of texts name the samples. One in which nothing repeats names the pairs.
void take_names(Reading& table, const Expected& expected) {
  const auto texts =
      free_where(table, [](const Column& column) { return column.is_text() && column.values.size() > 2; });
  if (texts.size() == 2) return take_as_ids(texts, expected);
  const auto pairs = free_where(table, [](const Column& column) {
    constexpr auto numbering = std::to_array<std::string_view>({"index", "idx", "trial", "trialid"});
    const bool is_id =
        !column.name.empty() && (as_sample_id(column.name) || among(name_key(column.name), numbering));
    return column.is_text() ? !column.is_few_valued() && (is_id || column.is_distinct())
                            : is_id && column.is_distinct();
  });
  if (!pairs.empty()) pairs[0]->role = ColumnRole::pair_id;
}

/// `label_a` and `label_b` are the subjects.
void take_classes(Reading& table) {
  const auto classes = free_where(table, [](const Column& column) {
    return column.sided && as_class(column.sided->rest) && column.values.size() > 2;
  });
  if (classes.size() != 2 || classes[0]->sided->side == classes[1]->sided->side) return;
  for (Column* column : classes) column->role = subject_roles.at(column->sided->side);
}

}  // namespace

void take_ids_for_subjects(Reading& table, std::size_t side) {
  if (table.has(subject_roles.at(side))) return;
  for (Column& column : table.columns) {
    if (column.role == id_roles.at(side)) column.role = subject_roles.at(side);
  }
}

void guess_unnamed_roles(Reading& table, const ScoresRequest& request, const Expected& expected) {
  take_files(table, request, expected);
  const bool is_joined =
      expected.content != Expected::scores || (!table.has(ColumnRole::truth) && expected.truth_elsewhere);
  if (is_joined && !table.names_side(0) && !table.names_side(1) && !table.has(ColumnRole::pair_id))
    take_names(table, expected);
  if (!expected.truth_elsewhere && !table.has(ColumnRole::truth) && !table.has(ColumnRole::probe_subject) &&
      !table.has(ColumnRole::reference_subject))
    take_classes(table);
}

}  // namespace matchbench
