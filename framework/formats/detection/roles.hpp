// What each column of a table of pairs means, going by its name.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/inputs.hpp"
#include "formats/text/sheet.hpp"

namespace matchbench {

using ColumnsByName = std::map<std::string, std::size_t>;

struct SideRoles {
  std::optional<std::size_t> id, subject;
  ColumnsByName attributes;

  bool named() const { return id || subject; }
};

struct Roles {
  std::array<SideRoles, 2> sides;  ///< Probe, then reference.
  std::optional<std::size_t> mated, pair_id;
  std::optional<std::size_t> status;  ///< FRVT's return code.
  ColumnsByName attributes;           ///< Of whole pairs, `rater` among them.
  std::vector<std::size_t> scores;    ///< The columns that may hold scores, or ratings; the likeliest first.
  bool certain = false;               ///< Whether the first of `scores` is named as the score.
  bool bob = false;                   ///< bob's CSV, whose template ids are only labels.
};

/// Keeps only the attributes that `context` uses.
Roles assign_roles(const Sheet& sheet, const ScoresRequest& request, InputContext& context);

/// Knows the names that have a role, and those that `request` and `context` mention.
KnownName known_pair_columns(const ScoresRequest& request, const InputContext& context);

bool is_score_name(std::string_view name);
/// Whether a column's name says that it holds ids or subjects.
bool is_label_name(std::string_view name);
/// Whether a name is that of a numeric column which holds no scores, such as `age` or `index`.
bool is_bookkeeping_name(std::string_view name);
/// The usual names of a sample's id and of its subject, as `name_key` gives them, the likeliest first.
std::span<const std::string_view> sample_id_words();
std::span<const std::string_view> subject_words();

/// The share of the sheet's first rows in which `column` meets `test`.
double share_meeting(const Sheet& sheet, std::size_t column, bool (*test)(std::string_view));
bool is_number_or_missing(std::string_view text);
bool is_fraction(std::string_view text);
bool is_truth(std::string_view text);

/// "score `s`, probe `a`, ...", for telling the user what was understood.
std::string describe_roles(const Sheet& sheet, const Roles& roles);

}  // namespace matchbench
