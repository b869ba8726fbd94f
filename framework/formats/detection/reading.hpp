// How a file is to be read. That is decided once, in three steps, and the readers obey it:
//
// 1. profile.hpp: what each column holds, going by a sample of the rows.
// 2. This header: the file's shape and a role for each column, going by the user's keys, then by the columns'
//    names (vocabulary.hpp), and then by their profiles. A table with no header is first given one.
// 3. evidence/evidence.hpp: those roles are held against all the rows, which settle them or stop the run.
//
// description.hpp then puts the reading into the log and the resolved experiment.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/detection/profile.hpp"
#include "formats/detection/vocabulary.hpp"
#include "formats/inputs.hpp"
#include "formats/text/sheet.hpp"

namespace matchbench {

enum class ColumnRole {
  none,
  // At most one column has each of these.
  probe_id,
  reference_id,
  probe_subject,
  reference_subject,
  pair_id,
  return_code,  ///< FRVT's.
  score,        ///< It is named as the score, or as the rating.
  mated_score,  ///< This and the next are two lists side by side.
  non_mated_score,
  // Several may have these.
  possible_score,
  truth,      ///< Until the evidence leaves one.
  attack,     ///< It says which rows are attacks.
  system,     ///< It may name the system that gave a row's score.
  attribute,  ///< It has no other role, and the experiment uses it.
};

/// By side: the probe's, then the reference's.
inline constexpr std::array id_roles{ColumnRole::probe_id, ColumnRole::reference_id};
inline constexpr std::array subject_roles{ColumnRole::probe_subject, ColumnRole::reference_subject};

struct Column : ColumnProfile {
  std::string word;                ///< Our name for it if the user gave one, or else its own, in snake case.
  std::optional<SidedName> sided;  ///< If `word` puts it on one side of the pair.
  bool ignored = false;            ///< It is to have no role.
  ColumnRole role = ColumnRole::none;

  Standing standing = Standing::unnamed;  ///< Of a truth.
  std::vector<std::string> mated_values;  ///< Of a truth. Empty if its values speak for themselves.
  CellTest is_attack = nullptr;           ///< If its cells may mark attacks.
  bool watched = false;                   ///< It has no role, but is held against the scores.

  bool is_free() const { return role == ColumnRole::none && !ignored; }
  /// Whether it holds measurements that were not taken as scores, but that the user may choose.
  bool is_passed_over() const;
};

using ColumnList = std::vector<const Column*>;
using ColumnsByName = std::map<std::string, std::size_t>;

/// Pointers to those of `columns` that meet `test`.
template <class Range, class Test>
auto columns_where(Range& columns, const Test& test) {
  std::vector<decltype(&columns[0])> found;
  for (auto& column : columns) {
    if (std::invoke(test, column)) found.push_back(&column);
  }
  return found;
}

/// `only` or `omit`.
struct RowFilter {
  std::size_t column;
  std::vector<std::string> values;
  bool keep;
};

struct Reading {
  enum Shape {
    rows,        ///< A row for each pair.
    lfw,         ///< `name i j` and `name1 i name2 j`.
    scored_lfw,  ///< Likewise, with a score at the end of each line.
    two_lines,   ///< Each pair as two lines of `image label`.
    values,      ///< Scores alone.
    two_lists,   ///< A column of mated scores and one of non-mated scores.
    matrix,      ///< As text.
    array,
    openbr
  };
  Shape shape;
  std::string title;  ///< Such as "bob's CSV".
  Sheet sheet;        ///< Only `file` is set for a binary format. Rows with no header are given names.

  std::vector<Column> columns;  ///< Of `rows` and `two_lists`.
  /// Any column may also be an attribute: of one side, or of whole pairs, as `rater` is.
  std::array<ColumnsByName, 2> side_attributes;
  ColumnsByName attributes;
  std::vector<RowFilter> filters;

  std::size_t first_value = 0, value_count = 1;  ///< The columns of `values`.
  bool loose_ids = false;  ///< Its ids may differ from the sample table's by folder and extension.

  /// The first column with this role, or null.
  const Column* find(ColumnRole role) const;
  ColumnList all(ColumnRole role) const;
  /// The columns that may hold scores, or ratings, the likeliest first.
  ColumnList scores() const;
  /// In order of standing.
  ColumnList truths() const;

  bool has(ColumnRole role) const { return find(role) != nullptr; }
  bool names_side(std::size_t side) const { return has(id_roles.at(side)) || has(subject_roles.at(side)); }
  bool has_ids() const { return has(ColumnRole::probe_id) && has(ColumnRole::reference_id); }
  bool has_subjects() const { return has(ColumnRole::probe_subject) && has(ColumnRole::reference_subject); }
  /// Whether the reference's column stands before the probe's.
  bool reference_first() const {
    return has_ids() && find(ColumnRole::reference_id) < find(ColumnRole::probe_id);
  }
  bool is_filtered_by(const Column& column) const;
};

/// What the rest of the experiment says of a file.
struct Expected {
  enum Content { scores, pairs, truth };
  Content content = scores;
  bool truth_elsewhere = false;
  /// The order of the ids in the list that it goes with, which a file with no header follows.
  std::optional<bool> reference_first;

  /// The key with which to give this file a `header` or `names`.
  std::string key(std::string_view name) const {
    return (content == truth ? "truth_" : "") + std::string(name);
  }
};

/// Obeys the request's keys, and refuses content that could be read in two ways.
Reading detect_reading(const SharedFile& file, const ScoresRequest& request, const Expected& expected,
                       InputContext& context);

/// For a file that the user has said to be a list of scores.
Reading detect_list(const SharedFile& file, const ScoresRequest& request);

bool is_openbr(std::string_view bytes);

}  // namespace matchbench
