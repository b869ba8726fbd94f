// What each column of a table of pairs is for, going by its name and its contents.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/detection/contents.hpp"
#include "formats/detection/vocabulary.hpp"
#include "formats/inputs.hpp"
#include "formats/text/sheet.hpp"

namespace matchbench {

using ColumnsByName = std::map<std::string, std::size_t>;

struct SideRoles {
  std::optional<std::size_t> id, subject;
  ColumnsByName attributes;

  bool named() const { return id || subject; }
};

struct TruthColumn {
  std::size_t column;
  Standing standing;
  std::string mated_value;  ///< Empty if the values speak for themselves, with 1 for mated.
};

struct AttackColumn {
  enum Rule { if_attack_word, unless_bona_fide, if_false };
  std::size_t column;
  Rule rule;
};

/// `only` or `omit`.
struct RowFilter {
  std::size_t column;
  std::vector<std::string> values;
  bool keep;
};

struct Roles {
  std::array<SideRoles, 2> sides;  ///< Probe, then reference.
  std::optional<std::size_t> pair_id;
  std::optional<std::size_t> status;  ///< FRVT's return code.
  ColumnsByName attributes;           ///< Of whole pairs, `rater` among them.
  std::vector<std::size_t> scores;    ///< The columns that may hold scores, or ratings; the likeliest first.
  bool certain = false;               ///< Whether the first of `scores` is named as the score.
  bool bob = false;                   ///< bob's CSV, whose template ids are only labels.
  std::vector<RowFilter> filters;

  // Only the whole of these columns can say what they mean: see readers/evidence.hpp.
  std::vector<TruthColumn> truths;  ///< In order of standing.
  std::vector<AttackColumn> attacks;
  std::vector<std::size_t> systems;  ///< Columns that may name the system that gave a row's score.

  std::vector<std::size_t> unused;  ///< All the other columns.
  /// Those of them that part the rows in a few ways, and so may still mark systems, attacks or failures.
  std::vector<std::size_t> partitions;

  bool has_subjects() const { return sides[0].subject && sides[1].subject; }
  bool has_ids() const { return sides[0].id && sides[1].id; }
  /// Whether the reference's column stands before the probe's.
  bool reference_first() const { return has_ids() && sides[1].id < sides[0].id; }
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

/// By the columns' names, where their contents fit. It obeys the request's keys, and keeps only the
/// attributes that `context` uses.
Roles assign_roles(const Sheet& sheet, const TableContents& contents, const ScoresRequest& request,
                   const Expected& expected, InputContext& context);

/// Finds among the unused columns the ids and subjects that no name gave.
void guess_unnamed_roles(Roles& roles, const Sheet& sheet, const TableContents& contents,
                         const ScoresRequest& request, const Expected& expected);

/// Knows the names that have a role, and those that `request` and `context` mention.
KnownName known_pair_columns(const ScoresRequest& request, const InputContext& context);

}  // namespace matchbench
