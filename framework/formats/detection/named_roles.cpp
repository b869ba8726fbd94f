// The roles that columns get from the user's keys and from their own names.
#include <algorithm>
#include <set>

#include "dataset/words.hpp"
#include "formats/detection/roles.hpp"

namespace matchbench {
namespace {

/// Puts each column on its side, unless its marker needs a partner that is not there.
void find_sides(std::vector<Column>& columns) {
  std::set<std::pair<std::string_view, std::string>> present;
  for (Column& column : columns) {
    column.sided = split_side(column.word);
    if (column.sided) present.emplace(column.sided->marker, column.sided->rest);
  }
  for (Column& column : columns) {
    auto& name = column.sided;
    if (name && !name->partner.empty() && !present.contains({name->partner, name->rest})) name.reset();
  }
}

/// A column's name without the word for its side.
const std::string& bare_word(const Column& column) { return column.sided ? column.sided->rest : column.word; }

/// Whether its values tell attacks from other rows, whatever it is called.
bool holds_kinds_of_attack(const Column& column) {
  const bool both = column.has(is_bona_fide_word) ||
                    (column.has(is_attack_word) && column.has(means_no_attack)) ||
                    (column.has(is_artefact_word) && column.has(is_live_word)) ||
                    (column.has(is_attack_code) && column.values.contains("-"));
  return both && column.is_few_valued() && !column.has(is_class_word);
}

void take_if_attacks(Column& column) {
  const std::string& name = bare_word(column);
  if (column.is_fractions() || !as_truth(name)) return;
  if (is_bona_fide_name(name) && column.has(is_truth))
    column.is_attack = [](std::string_view cell) {
      return parse_truth(cell) == false || is_attack_word(cell);
    };
  else if (is_attack_name(name) || holds_kinds_of_attack(column))
    column.is_attack = [](std::string_view cell) { return !means_no_attack(cell); };
  if (column.is_attack != nullptr) column.role = ColumnRole::attack;
}

/// Gives out the roles in turn, each to columns that are still free.
class RoleFinder {
 public:
  RoleFinder(Reading& table, const ScoresRequest& request, const Expected& expected, InputContext& context)
      : table_(table), request_(request), expected_(expected), context_(context) {}

  void assign() {
    obey_keys();
    take_sides();
    take(ColumnRole::pair_id, as_pair_id);
    take(ColumnRole::return_code, as_return_code);
    if (const Column* rater = ratings() ? take(ColumnRole::attribute, as_rater) : nullptr)
      table_.attributes["rater"] = rater->index;
    take(ColumnRole::score, ratings() ? as_rating : as_the_score);
    for (Column* column : free_columns()) take_if_attacks(*column);
    for (Column* column : free_columns()) take_if_named_truth(*column);
    assign_attributes(table_, ratings(), context_);
    if (!ratings()) take_systems_and_scores();
    for (Column* column : free_columns()) take_if_two_valued(*column);
  }

 private:
  bool ratings() const { return !request_.scale.empty(); }

  /// Null if there is none: the keys on rows may be meant for the other of a system's two files.
  Column* called(const std::string& name) const {
    const auto index = table_.sheet.find(name);
    return index ? &table_.columns[*index] : nullptr;
  }

  std::vector<Column*> free_columns() const { return columns_where(table_.columns, &Column::is_free); }

  void refuse_if_named_twice(const Column& column) const { table_.sheet.find(column.name); }

  /// Gives `role` to the free column to which `rank` gives the least number, if there is one.
  Column* take_best(ColumnRole role, const std::function<std::optional<std::size_t>(const Column&)>& rank) {
    Column* best = nullptr;
    for (Column* column : free_columns()) {
      if (rank(*column) && (best == nullptr || rank(*column) < rank(*best))) best = column;
    }
    if (best == nullptr) return nullptr;
    refuse_if_named_twice(*best);
    best->role = role;
    return best;
  }

  Column* take(ColumnRole role, NameRank rank) {
    return take_best(role, [&](const Column& column) { return rank(column.word); });
  }

  static void make_truth(Column& column, Standing standing, std::vector<std::string> mated_values = {}) {
    column.role = ColumnRole::truth;
    column.standing = standing;
    column.mated_values = std::move(mated_values);
    column.is_attack = is_attack_word;
  }

  bool has_truth_of(Standing least) const {
    return table_.has(ColumnRole::truth) && table_.truths()[0]->standing <= least;
  }

  void obey_keys() {
    for (const auto& name : request_.ignore) {
      if (Column* column = called(name)) column->ignored = true;
    }
    for (const bool keep : {true, false}) {
      for (const auto& [name, values] : keep ? request_.only : request_.omit) {
        if (const Column* column = called(name)) table_.filters.push_back({column->index, values, keep});
      }
    }
    if (Column* column = called(request_.column)) column->role = ColumnRole::possible_score;
    for (const auto& [name, values] : request_.mated_if) {
      if (Column* column = called(name)) return make_truth(*column, Standing::stated, values);
    }
    if (request_.names.contains("mated")) make_truth(*called(request_.names.at("mated")), Standing::stated);
  }

  void take_sides() {
    for (const bool weak : {false, true}) {
      for (const std::size_t side : {0, 1}) {
        if (table_.names_side(side)) continue;
        // `target` may be the truth, and `model` a system.
        const bool weak_may_count = side == 0 || table_.names_side(0);
        const auto take_sided = [&](ColumnRole role, NameRank rank) {
          take_best(role, [&](const Column& column) {
            const bool fits = column.sided && column.sided->side == side && column.sided->weak == weak;
            const bool suits =
                !weak || (weak_may_count && !column.is_truths() && !column.is_all(is_network_word));
            return fits && suits ? rank(column.sided->rest) : std::nullopt;
          });
        };
        take_sided(subject_roles.at(side), as_subject);
        take_sided(id_roles.at(side), as_sample_id);
      }
    }
  }

  void take_if_named_truth(Column& column) {
    auto name = as_truth(column.word);
    if (!name || (!column.mostly_truths && column.word != "mated")) return;
    const bool classes = column.has(is_class_word);
    if (classes && name->standing == Standing::possible) name->standing = Standing::likely;
    if (classes && name->standing == Standing::unnamed) name->standing = Standing::doubtful;
    if (name->standing == Standing::unnamed) return;
    if (!has_truth_of(Standing::stated)) {
      refuse_if_named_twice(column);
      make_truth(column, name->standing);
      if (name->inverted && !classes) column.mated_values = {"0"};
    } else if (classes) {
      column.role = ColumnRole::attack;
      column.is_attack = is_attack_word;
    }
  }

  /// Where no name settles the truth, any column of two values may be it.
  void take_if_two_valued(Column& column) {
    constexpr std::size_t most = 16;
    if (!column.is_truths() || column.sided || !as_truth(column.word)) return;
    if (!table_.has_subjects() && !has_truth_of(Standing::likely) && table_.truths().size() < most)
      make_truth(column, Standing::unnamed);
  }

  void take_systems_and_scores() {
    const bool mentioned = std::ranges::any_of(table_.columns, mentions_score, &Column::word);
    const bool scores_elsewhere = mentioned || !table_.scores().empty();
    std::vector<Column*> decisions;
    for (Column* column : free_columns()) {
      if (names_systems(*column, scores_elsewhere)) {
        column->role = ColumnRole::system;
      } else if (is_called_a_score(*column)) {
        column->role = ColumnRole::possible_score;
      } else if (may_hold_scores(*column, mentioned)) {
        if (column->is_truths())
          decisions.push_back(column);
        else
          column->role = ColumnRole::possible_score;
      }
    }
    // Ones and zeros are a system's decisions only for want of scores, and never in a file of truth.
    if (!table_.scores().empty() || (expected_.content != Expected::scores && !table_.has_subjects())) return;
    for (Column* column : decisions) column->role = ColumnRole::possible_score;
  }

  static bool names_systems(const Column& column, bool scores_elsewhere) {
    if (!is_system_name(column.word)) return column.is_few_valued() && column.is_all(is_network_word);
    // A column of numbers called `matcher` holds its scores, unless others do.
    return !column.is_numbers() || (!column.is_fractions() && scores_elsewhere);
  }

  static bool is_called_a_score(const Column& column) {
    return (mentions_score(column.word) || mentions_score(bare_word(column))) &&
           !mentions_bookkeeping(bare_word(column)) && (column.is_numbers() || column.kind == Column::empty);
  }

  /// Of a column whose name does not say so.
  bool may_hold_scores(const Column& column, bool beside_scores) const {
    const std::string& bare = bare_word(column);
    if (table_.has(ColumnRole::score) || !column.is_numbers() || column.word.empty() ||
        mentions_bookkeeping(bare))
      return false;
    // Beside scores, whole numbers such as `shot1`, `k` and `inliers` describe the comparison.
    if (beside_scores && !column.is_fractions() && !is_network_word(column.word)) return false;
    // `alg1` and `alg2` may be systems, rather than two sides.
    const auto& sided = column.sided;
    const bool numbered = sided && (sided->marker == "1" || sided->marker == "2");
    constexpr std::size_t fewest_counted = 8;
    if (sided && !sided->weak && !numbered) return false;
    if ((column.counts_rows || !column.varies()) && table_.sheet.head.size() >= fewest_counted) return false;
    if (column.is_fractions()) return true;
    const auto truth = as_truth(column.word);
    if (as_class(bare) || as_subject(bare)) return false;
    return truth ? truth->standing == Standing::unnamed : !column.is_truths();
  }

  Reading& table_;
  const ScoresRequest& request_;
  const Expected& expected_;
  InputContext& context_;
};

}  // namespace

Reading profiled_table(const Sheet& sheet, const ScoresRequest& request) {
  Reading table{Reading::rows, "a table", sheet};
  for (ColumnProfile& profile : profile_columns(sheet, request.failure)) {
    std::string word = snake_case(profile.name);
    // A name that the user gives to another column is not this one's.
    const auto takes_it = [&](const auto& entry) { return snake_case(entry.first) == word; };
    if (std::ranges::any_of(request.names, takes_it)) word.clear();
    table.columns.push_back({std::move(profile), std::move(word)});
  }
  for (const auto& [ours, theirs] : request.names)
    table.columns[sheet.column(theirs, request.where)].word = snake_case(ours);
  find_sides(table.columns);
  return table;
}

void assign_named_roles(Reading& table, const ScoresRequest& request, const Expected& expected,
                        InputContext& context) {
  RoleFinder(table, request, expected, context).assign();
}

KnownName known_pair_columns(const ScoresRequest& request, const InputContext& context) {
  std::set<std::string> mentioned{name_key(request.column), "rating", "mated"};
  for (const auto& [ours, theirs] : request.names) mentioned.insert(name_key(theirs));
  for (const auto& name : context.attributes) mentioned.insert(name_key(name));
  mentioned.erase("");
  return [mentioned](std::string_view name) {
    if (mentioned.contains(name_key(name)) || is_score_name(name) || as_pair_id(name) || as_rater(name))
      return true;
    if (const auto truth = as_truth(name); truth && truth->standing != Standing::unnamed)
      return !is_truth(name);
    const auto sided = split_side(name);
    return sided && (is_label_name(sided->rest) || (sided->rest.empty() && !sided->weak));
  };
}

}  // namespace matchbench
