#include "formats/detection/roles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "dataset/subjects/identity.hpp"
#include "dataset/words.hpp"
#include "formats/context.hpp"

namespace matchbench {
namespace {

/// Each column's side, unless its marker needs a partner that is not there.
std::vector<std::optional<SidedName>> sides_of(std::span<const std::string> names) {
  std::vector<std::optional<SidedName>> sided;
  std::ranges::transform(names, std::back_inserter(sided), split_side);
  std::set<std::pair<std::string_view, std::string>> present;
  for (const auto& name : sided) {
    if (name) present.emplace(name->marker, name->rest);
  }
  for (auto& name : sided) {
    if (name && !name->partner.empty() && !present.contains({name->partner, name->rest})) name.reset();
  }
  return sided;
}

/// Takes the columns for each role in turn, so that none has two.
class RoleFinder {
 public:
  RoleFinder(const Sheet& sheet, const TableContents& contents, const ScoresRequest& request,
             const Expected& expected, InputContext& context)
      : sheet_(sheet),
        contents_(contents),
        request_(request),
        expected_(expected),
        context_(context),
        taken_(sheet.names.size()) {
    std::ranges::transform(sheet.names, std::back_inserter(names_), snake_case);
    for (const auto& [ours, theirs] : request.names)
      std::ranges::replace(names_, snake_case(ours), std::string());
    for (const auto& [ours, theirs] : request.names)
      names_[sheet.column(theirs, request.where)] = snake_case(ours);
    // The keys on rows may be meant for the other of a system's two files.
    for (const auto& name : request.ignore) {
      if (const auto column = sheet.find(name)) ignored_.insert(*column);
    }
    sided_ = sides_of(names_);
  }

  Roles find() {
    const bool ratings = !request_.scale.empty();
    take_filters();
    take_stated_truth();
    if (const auto column = sheet_.find(request_.column)) taken_[*column] = true;
    take_sides();
    roles_.pair_id = take(as_pair_id);
    roles_.status = take(as_return_code);
    if (const auto rater = ratings ? take(as_rater) : std::nullopt) roles_.attributes["rater"] = *rater;
    if (const auto score = take(ratings ? as_rating : as_the_score)) roles_.scores = {*score};
    roles_.certain = !roles_.scores.empty();
    for (const auto column : free_columns()) {
      if (take_attack(column) || take_named_truth(column)) taken_[column] = true;
    }
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (offer_attribute(column, ratings)) taken_[column] = true;
      roles_.bob = roles_.bob || (sided_[column] && sided_[column]->marker == "bio_ref");
    }
    if (!ratings) take_systems_and_scores();
    for (const auto column : free_columns()) add_if_two_valued(column);
    std::ranges::stable_sort(roles_.truths, {}, &TruthColumn::standing);
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (!taken_[column]) roles_.unused.push_back(column);
    }
    return std::move(roles_);
  }

 private:
  std::vector<std::size_t> free_columns() const {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (!taken_[column] && !ignored_.contains(column)) columns.push_back(column);
    }
    return columns;
  }

  /// The free column to which `rank` gives the least number.
  std::optional<std::size_t> take_best(const std::function<std::optional<std::size_t>(std::size_t)>& rank) {
    std::optional<std::pair<std::size_t, std::size_t>> best;
    for (const auto column : free_columns()) {
      if (const auto found = rank(column); found && (!best || *found < best->first)) best = {*found, column};
    }
    if (!best) return std::nullopt;
    sheet_.find(sheet_.names[best->second]);  // Refuses a name that appears twice.
    taken_[best->second] = true;
    return best->second;
  }

  std::optional<std::size_t> take(NameRank rank) {
    return take_best([&](std::size_t column) { return rank(names_[column]); });
  }

  void take_filters() {
    for (const bool keep : {true, false}) {
      for (const auto& [name, values] : keep ? request_.only : request_.omit) {
        if (const auto column = sheet_.find(name)) roles_.filters.push_back({*column, values, keep});
      }
    }
  }

  void take_stated_truth() {
    for (const auto& [name, value] : request_.mated_if) {
      if (const auto column = sheet_.find(name)) roles_.truths = {{*column, Standing::stated, value}};
    }
    if (const auto named = request_.names.find("mated");
        roles_.truths.empty() && named != request_.names.end())
      roles_.truths = {{sheet_.column(named->second), Standing::stated}};
    if (!roles_.truths.empty()) taken_[roles_.truths[0].column] = true;
  }

  void take_sides() {
    for (const bool weak : {false, true}) {
      for (const std::size_t side : {0, 1}) {
        const auto take_sided = [&](NameRank rank) {
          return take_best([&](std::size_t column) {
            const auto& name = sided_[column];
            const bool fits = name && name->side == side && name->weak == weak;
            return fits && (!weak || suits_weak_side(column, side)) ? rank(name->rest) : std::nullopt;
          });
        };
        if (roles_.sides.at(side).named()) continue;
        roles_.sides.at(side).subject = take_sided(as_subject);
        roles_.sides.at(side).id = take_sided(as_sample_id);
      }
    }
  }

  /// `target` may be the truth, and `model` a system.
  bool suits_weak_side(std::size_t column, std::size_t side) const {
    const ColumnContents& contents = contents_[column];
    return (side == 0 || roles_.sides[0].named()) && contents.kind != ColumnContents::truths &&
           !contents.is_all(is_network_word);
  }

  bool take_attack(std::size_t column) {
    const ColumnContents& contents = contents_[column];
    const std::string& name = sided_[column] ? sided_[column]->rest : names_[column];
    if (contents.kind == ColumnContents::fractions || !as_truth(name)) return false;
    const bool kinds_of_attack = contents.has(is_bona_fide_word) ||
                                 (contents.has(is_attack_word) && contents.has(means_no_attack)) ||
                                 (contents.has(is_artefact_word) && contents.has(is_live_word));
    const bool typed = kinds_of_attack && contents.is_few_valued() && !contents.has(is_class_word);
    if (is_bona_fide_name(name) && contents.has(is_truth))
      roles_.attacks.push_back({column, AttackColumn::if_false});
    else if (is_attack_name(name) || typed)
      roles_.attacks.push_back({column, AttackColumn::unless_bona_fide});
    else
      return false;
    return true;
  }

  bool take_named_truth(std::size_t column) {
    const ColumnContents& contents = contents_[column];
    auto name = as_truth(names_[column]);
    const bool classes = contents.has(is_class_word);
    if (!name || (!contents.mostly_truths && names_[column] != "mated")) return false;
    if (classes && name->standing == Standing::possible) name->standing = Standing::likely;
    if (classes && name->standing == Standing::unnamed) name->standing = Standing::doubtful;
    if (name->standing == Standing::unnamed) return false;
    if (!roles_.truths.empty() && roles_.truths[0].standing == Standing::stated) {
      roles_.unused.push_back(column);
      if (classes) roles_.attacks.push_back({column, AttackColumn::if_attack_word});
      return true;
    }
    sheet_.find(sheet_.names[column]);  // Refuses a name that appears twice.
    roles_.truths.push_back({column, name->standing, name->inverted && !classes ? "0" : ""});
    return true;
  }

  void add_if_two_valued(std::size_t column) {
    constexpr std::size_t most = 16;
    const bool named =
        roles_.has_subjects() || (!roles_.truths.empty() && roles_.truths[0].standing < Standing::doubtful);
    if (named || roles_.truths.size() == most || contents_[column].kind != ColumnContents::truths ||
        sided_[column] || !as_truth(names_[column]))
      return;
    roles_.truths.push_back({column, Standing::unnamed});
    taken_[column] = true;
  }

  bool offer(std::string_view name, std::size_t column, ColumnsByName& attributes, bool always = false) {
    const auto spellings = wanted_as(name, context_, always);
    for (const auto& spelling : spellings) {
      const auto [entry, added] = attributes.emplace(spelling, column);
      if (added || entry->second == column) continue;
      throw InputError(fmt::format("columns {} and {} both give {}", shown(sheet_.names[entry->second]),
                                   shown(sheet_.names[column]), shown(spelling)),
                       sheet_.locate_header(), "rename or remove one of them");
    }
    return !spellings.empty();
  }

  /// Whether the column is used as an attribute.
  bool offer_attribute(std::size_t column, bool ratings) {
    const std::string& name = names_[column];
    const auto& sided = sided_[column];
    const std::size_t cut = std::min(name.find('_'), name.size());
    const bool of_rater = as_rater(name.substr(0, cut)).has_value();
    // Ratings may serve as the list of the pairs that were rated, of which the raters are no part.
    if (of_rater && !ratings &&
        std::ranges::any_of(names_, [](const auto& each) { return each == "rating"; }))
      return false;
    const bool was_offered = context_.offered.contains(name);
    bool used = offer(name, column, roles_.attributes);
    if ((taken_[column] || sided) && !was_offered) context_.offered.erase(name);
    if (taken_[column] && name != snake_case(sheet_.names[column]))
      offer(sheet_.names[column], column, roles_.attributes);
    if (sided && !(taken_[column] && (sided->rest.empty() || is_label_name(sided->rest)))) {
      // `left_eye` and `right_eye` are not two sides.
      const bool instance = is_instance_name(sided->rest) && contents_[column].is_few_valued() &&
                            sided->partner != "left" && sided->partner != "right" &&
                            !ignored_.contains(column);
      used = offer(sided->rest, column, roles_.sides.at(sided->side).attributes, instance) || used;
    }
    if (ratings && of_rater && cut < name.size() && !taken_[column])
      offer("rater" + name.substr(cut), column, roles_.attributes);
    return used;
  }

  void take_systems_and_scores() {
    std::vector<std::size_t> two_valued;
    for (const auto column : free_columns()) {
      const ColumnContents& contents = contents_[column];
      if (names_systems(column))
        roles_.systems.push_back(column);
      else if (may_hold_scores(column))
        (contents.kind == ColumnContents::truths && !mentions_score(names_[column]) ? two_valued
                                                                                    : roles_.scores)
            .push_back(column);
    }
    // In a file of truth, a column of ones and zeros is no system's decision.
    const bool scored = expected_.content == Expected::scores || roles_.has_subjects();
    if (scored && roles_.scores.empty() && request_.column.empty()) roles_.scores = two_valued;
    for (const auto& columns : {roles_.systems, roles_.scores}) {
      for (const auto column : columns) taken_[column] = true;
    }
  }

  bool names_systems(std::size_t column) const {
    const ColumnContents& contents = contents_[column];
    if (!is_system_name(names_[column])) return contents.is_few_valued() && contents.is_all(is_network_word);
    // A column of numbers called `matcher` holds its scores, unless others do.
    const bool scores_elsewhere =
        roles_.certain || !request_.column.empty() || std::ranges::any_of(names_, mentions_score);
    return !contents.is_numbers() || (contents.kind != ColumnContents::fractions && scores_elsewhere);
  }

  bool may_hold_scores(std::size_t column) const {
    const std::string& name = names_[column];
    const ColumnContents& contents = contents_[column];
    const auto& sided = sided_[column];
    const std::string& bare = sided ? sided->rest : name;
    if (name.empty() || mentions_bookkeeping(bare)) return false;
    if (mentions_score(name) || mentions_score(bare))
      return contents.is_numbers() || contents.kind == ColumnContents::empty;
    // `alg1` and `alg2` may be systems, but beside named scores, `shot1`, `shot2` and `k` are not.
    const bool beside_scores =
        contents.kind != ColumnContents::fractions && std::ranges::any_of(names_, mentions_score);
    if (beside_scores && contents.is_few_valued()) return false;
    const bool numbered = sided && (sided->marker == "1" || sided->marker == "2") && !beside_scores;
    const bool of_one_side = sided && !sided->weak && !numbered;
    constexpr std::size_t fewest_counted = 8;
    if (roles_.certain || of_one_side || (contents.counts_rows && sheet_.head.size() >= fewest_counted))
      return false;
    if (contents.kind == ColumnContents::fractions) return true;
    const auto truth = as_truth(name);
    if (as_class(bare) || (truth && truth->standing != Standing::unnamed)) return false;
    return contents.is_numbers() && (truth || contents.kind != ColumnContents::truths);
  }

  const Sheet& sheet_;
  const TableContents& contents_;
  const ScoresRequest& request_;
  const Expected& expected_;
  InputContext& context_;
  std::vector<std::string> names_;  ///< In snake case, after `names`.
  std::vector<std::optional<SidedName>> sided_;
  std::vector<bool> taken_;
  std::set<std::size_t> ignored_;
  Roles roles_;
};

}  // namespace

Roles assign_roles(const Sheet& sheet, const TableContents& contents, const ScoresRequest& request,
                   const Expected& expected, InputContext& context) {
  return RoleFinder(sheet, contents, request, expected, context).find();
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
