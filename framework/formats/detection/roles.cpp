#include "formats/detection/roles.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "dataset/words.hpp"
#include "formats/context.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

template <class... Text>
constexpr std::array<std::string_view, sizeof...(Text)> word_list(Text... texts) {
  return {texts...};
}

constexpr auto id_names = word_list("id", "sampleid", "sample", "", "imageid", "image", "img", "imgname",
                                    "imagename", "templateid", "template", "templ", "key", "utt", "utterance",
                                    "file", "filename", "path", "filepath", "imagepath");
constexpr auto subject_names =
    word_list("subject", "subjectid", "identity", "identityid", "person", "personid", "speaker", "speakerid",
              "subj", "user", "userid", "client", "clientid");
constexpr auto truth_names = word_list(
    "mated", "ismated", "genuine", "isgenuine", "issame", "same", "samesubject", "sameperson", "groundtruth",
    "truth", "target", "istarget", "match", "ismatch", "ytrue", "label", "class", "type", "y");
constexpr auto pair_names = word_list("pairid", "pair", "pairname");
constexpr auto rater_names = word_list("rater", "raterid", "participant", "participantid", "observer",
                                       "observerid", "examiner", "examinerid");
constexpr auto rating_names = word_list("rating", "response", "answer", "score");
constexpr auto score_names =
    word_list("score", "scores", "simscore", "similarity", "similarityscore", "matchscore", "comparisonscore",
              "distance", "dist", "sim", "cosine", "llr");
/// Words in the names of numeric columns that are not scores.
constexpr auto bookkeeping_words =
    word_list("age", "fold", "index", "unnamed", "id", "row", "no", "nr", "number", "year", "date", "time",
              "timestamp", "session", "quality", "split", "weight", "threshold", "rank", "decision", "cohort",
              "group", "trial", "yaw", "pitch");

/// Words in the names of columns that hold either scores or a system's verdicts.
constexpr auto verdict_words =
    word_list("pred", "prediction", "predicted", "correct", "accepted", "verified");

/// Words that put a column on one side, before or after the rest of its name.
struct SideMarker {
  std::string_view word;
  std::size_t side;
  std::string_view partner = {};  ///< If set, it counts only beside a column with this marker.
  bool weak = false;              ///< It counts only if nothing else names the side.
};
constexpr auto side_markers = std::to_array<SideMarker>({
    {"probe", 0},
    {"reference", 1},
    {"bio_ref", 1},
    {"ref", 1},
    {"query", 0},
    {"gallery", 1},
    {"verif", 0},
    {"verification", 0},
    {"enrol", 1},
    {"enroll", 1},
    {"enrolment", 1},
    {"enrollment", 1},
    {"a", 0, "b"},
    {"b", 1, "a"},
    {"1", 0, "2"},
    {"2", 1, "1"},
    {"left", 0, "right"},
    {"right", 1, "left"},
    {"test", 0, {}, true},
    {"model", 1, {}, true},
    {"template", 1, {}, true},
    {"target", 1, {}, true},
});

struct SidedName {
  const SideMarker* marker;
  std::string rest;
};

std::optional<std::string> without_marker(std::string_view name, const SideMarker& marker) {
  const std::string word(marker.word);
  if (name == word) return marker.partner.empty() ? std::optional("") : std::nullopt;
  if (name.starts_with(word + '_')) return std::string(name.substr(word.size() + 1));
  if (name.ends_with('_' + word)) return std::string(name.substr(0, name.size() - word.size() - 1));
  // Run together, as `probeid` and `image1` are.
  const auto rest = name.starts_with(word) ? name.substr(word.size()) : std::string_view("?");
  if (marker.partner.empty() && (among(rest, id_names) || among(rest, subject_names)))
    return std::string(rest);
  if ((word == "1" || word == "2") && name.ends_with(word))
    return std::string(name.substr(0, name.size() - 1));
  return std::nullopt;
}

std::optional<SidedName> split_side(std::string_view name) {
  if (name == "real_id" || name == "claimed_id")
    return SidedName{&side_markers.at(name == "real_id" ? 0 : 1), "subject"};
  for (const auto& marker : side_markers) {
    if (auto rest = without_marker(name, marker)) return SidedName{&marker, std::move(*rest)};
  }
  return std::nullopt;
}

bool has_word(std::string_view name, std::span<const std::string_view> words) {
  const std::string padded = fmt::format("_{}_", name);
  return std::ranges::any_of(
      words, [&](auto word) { return padded.find(fmt::format("_{}_", word)) != std::string::npos; });
}

bool counts_rows(const Sheet& sheet, std::size_t column) {
  constexpr std::size_t fewest_rows = 8;
  if (sheet.head.size() < fewest_rows) return false;
  std::optional<std::uint32_t> before;
  return std::ranges::all_of(sheet.head, [&](const auto& row) {
    const auto number = column < row.size() ? mb::parse_number<std::uint32_t>(row[column]) : std::nullopt;
    const bool follows = number && (!before || *number == *before + 1);
    before = number;
    return follows;
  });
}

class RoleFinder {
 public:
  RoleFinder(const Sheet& sheet, const ScoresRequest& request, InputContext& context)
      : sheet_(sheet), context_(context), taken_(sheet.names.size()) {
    std::ranges::transform(sheet.names, std::back_inserter(names_), snake_case);
    for (const auto& [ours, theirs] : request.names)
      std::ranges::replace(names_, snake_case(ours), std::string());
    for (const auto& [ours, theirs] : request.names)
      names_[sheet.column(theirs, request.where)] = snake_case(ours);
    std::ranges::transform(names_, std::back_inserter(keys_), name_key);
    std::ranges::transform(names_, std::back_inserter(sided_), split_side);
    std::set<std::pair<std::string_view, std::string>> present;
    for (const auto& name : sided_) {
      if (name) present.emplace(name->marker->word, name->rest);
    }
    for (auto& name : sided_) {
      if (name && !name->marker->partner.empty() && !present.contains({name->marker->partner, name->rest}))
        name.reset();
    }
  }

  Roles find(bool ratings, bool truth_is_named) {
    for (const bool weak : {false, true}) {
      for (const std::size_t side : {0, 1}) {
        if (roles_.sides.at(side).named()) continue;
        roles_.sides.at(side).subject = take_sided(side, weak, subject_names);
        roles_.sides.at(side).id = take_sided(side, weak, id_names);
      }
    }
    // Beside two subject columns, `match` or `label` may be a system's decision rather than the truth.
    const bool subjects = roles_.sides[0].subject && roles_.sides[1].subject;
    roles_.mated =
        take(std::span(truth_names).first(subjects ? 2 : truth_names.size()), [&](std::size_t column) {
          return truth_is_named || keys_[column] == "mated" || share_meeting(sheet_, column, is_truth) > 0.5;
        });
    roles_.pair_id = take(pair_names);
    roles_.status = take(word_list("returncode"));
    if (const auto rater = ratings ? take(rater_names) : std::nullopt) roles_.attributes["rater"] = *rater;
    // `distance` or `similarity` may be just one of several systems.
    if (const auto score = ratings ? take(rating_names) : take(std::span(score_names).first(3)))
      roles_.scores = {*score};
    roles_.certain = !roles_.scores.empty();
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (!take_attribute(column, ratings) && !ratings && may_hold_scores(column))
        roles_.scores.push_back(column);
      roles_.bob = roles_.bob || (sided_[column] && sided_[column]->marker->word == "bio_ref");
    }
    return std::move(roles_);
  }

 private:
  /// The one column that meets `test`, if any.
  template <class Test>
  std::optional<std::size_t> only(const Test& test) {
    for (std::size_t column = 0; column < names_.size(); ++column) {
      if (taken_[column] || !test(column)) continue;
      sheet_.find(sheet_.names[column]);  // Refuses a name that appears twice.
      taken_[column] = true;
      return column;
    }
    return std::nullopt;
  }

  std::optional<std::size_t> take(std::span<const std::string_view> words,
                                  const std::function<bool(std::size_t)>& fits = {}) {
    for (const auto word : words) {
      if (const auto found =
              only([&](std::size_t column) { return keys_[column] == word && (!fits || fits(column)); }))
        return found;
    }
    return std::nullopt;
  }

  std::optional<std::size_t> take_sided(std::size_t side, bool weak,
                                        std::span<const std::string_view> words) {
    for (const auto word : words) {
      const auto found = only([&](std::size_t column) {
        const auto& name = sided_[column];
        if (!name || name->marker->side != side || name->marker->weak != weak || name_key(name->rest) != word)
          return false;
        const bool partnered = side == 0 || roles_.sides[0].named();
        return !weak || (partnered && share_meeting(sheet_, column, is_truth) < 1);
      });
      if (found) return found;
    }
    return std::nullopt;
  }

  bool offer(std::string_view name, std::size_t column, ColumnsByName& attributes) {
    const auto spellings = wanted_as(name, context_);
    for (const auto& spelling : spellings) {
      const auto [entry, added] = attributes.emplace(spelling, column);
      if (added || entry->second == column) continue;
      throw InputError(fmt::format("columns {} and {} both give {}", shown(sheet_.names[entry->second]),
                                   shown(sheet_.names[column]), shown(spelling)),
                       sheet_.locate_header(), "rename or remove one of them");
    }
    return !spellings.empty();
  }

  /// Whether the column is spoken for.
  bool take_attribute(std::size_t column, bool ratings) {
    const std::string& name = names_[column];
    const auto& sided = sided_[column];
    const bool was_offered = context_.offered.contains(name);
    bool used = offer(name, column, roles_.attributes);
    if ((taken_[column] || sided) && !was_offered) context_.offered.erase(name);
    if (taken_[column]) return true;
    if (sided) used = offer(sided->rest, column, roles_.sides.at(sided->marker->side).attributes) || used;
    const std::size_t cut = name.find('_');
    if (ratings && cut != std::string::npos && among(name.substr(0, cut), rater_names)) {
      offer("rater" + name.substr(cut), column, roles_.attributes);
    }
    return used;
  }

  bool may_hold_scores(std::size_t column) const {
    const std::string& name = names_[column];
    const auto& sided = sided_[column];
    const bool called_score = has_word(name, score_names) || (sided && among(sided->rest, score_names));
    const bool numbered = sided && (sided->marker->word == "1" || sided->marker->word == "2");
    if (name.empty() || has_word(sided ? sided->rest : name, bookkeeping_words) ||
        among(keys_[column], truth_names))
      return false;
    if (!called_score && (roles_.certain || (sided && !numbered && !sided->marker->weak))) return false;
    if (!called_score && counts_rows(sheet_, column)) return false;
    if (!called_score && has_word(name, verdict_words) && share_meeting(sheet_, column, is_truth) == 1)
      return false;
    const auto is_empty = [](std::string_view cell) { return cell.empty(); };
    return share_meeting(sheet_, column, is_number_or_missing) > 0.5 &&
           (called_score || share_meeting(sheet_, column, is_empty) < 1);
  }

  const Sheet& sheet_;
  InputContext& context_;
  std::vector<std::string> names_, keys_;
  std::vector<std::optional<SidedName>> sided_;
  std::vector<bool> taken_;
  Roles roles_;
};

}  // namespace

Roles assign_roles(const Sheet& sheet, const ScoresRequest& request, InputContext& context) {
  return RoleFinder(sheet, request, context).find(!request.scale.empty(), request.names.contains("mated"));
}

KnownName known_pair_columns(const ScoresRequest& request, const InputContext& context) {
  std::set<std::string> mentioned{name_key(request.column), "rating"};
  for (const auto& [ours, theirs] : request.names) mentioned.insert(name_key(theirs));
  for (const auto& name : context.attributes) mentioned.insert(name_key(name));
  mentioned.erase("");
  return [mentioned](std::string_view name) {
    const std::string key = name_key(name);
    if (mentioned.contains(key) || among(key, score_names) || among(key, pair_names) ||
        among(key, rater_names))
      return true;
    if (among(key, truth_names)) return key == "mated" || !is_truth(name);
    const auto sided = split_side(snake_case(name));
    if (!sided || (sided->rest.empty() && (sided->marker->weak || !sided->marker->partner.empty())))
      return false;
    return among(name_key(sided->rest), id_names) || among(name_key(sided->rest), subject_names);
  };
}

bool is_score_name(std::string_view name) { return among(name_key(name), score_names); }
bool is_label_name(std::string_view name) {
  const std::string key = name_key(name);
  return !key.empty() && (among(key, id_names) || among(key, subject_names));
}
bool is_bookkeeping_name(std::string_view name) {
  const std::string key = name_key(name);
  return among(key, bookkeeping_words) || key.starts_with("unnamed");
}
std::span<const std::string_view> sample_id_words() { return id_names; }
std::span<const std::string_view> subject_words() { return subject_names; }

double share_meeting(const Sheet& sheet, std::size_t column, bool (*test)(std::string_view)) {
  const auto count = std::ranges::count_if(
      sheet.head, [&](const auto& row) { return column < row.size() && test(row[column]); });
  return sheet.head.empty() ? 1 : static_cast<double>(count) / static_cast<double>(sheet.head.size());
}

bool is_number_or_missing(std::string_view text) {
  return read_number(text, DecimalMark::unknown).status != Number::not_a_number;
}
bool is_fraction(std::string_view text) {
  return text.find_first_of(".,") != std::string_view::npos && is_number_or_missing(text);
}
bool is_truth(std::string_view text) { return parse_truth(text).has_value(); }

std::string describe_roles(const Sheet& sheet, const Roles& roles) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view role, std::optional<std::size_t> column) {
    if (!column) return;
    parts.push_back(
        fmt::format("{} from {}", role,
                    sheet.headed ? shown(sheet.names[*column]) : fmt::format("column {}", *column + 1)));
  };
  add("probe", roles.sides[0].id);
  add("reference", roles.sides[1].id);
  add("probe subject", roles.sides[0].subject);
  add("reference subject", roles.sides[1].subject);
  add("truth", roles.mated);
  add("pair", roles.pair_id);
  add("failures", roles.status);
  return join(parts, ", ");
}

}  // namespace matchbench
