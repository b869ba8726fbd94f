// Which of a table's two-valued columns is the truth.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "dataset/listing.hpp"
#include "formats/evidence/checks.hpp"
#include "formats/evidence/spread.hpp"
#include "formats/evidence/truth_advice.hpp"

namespace matchbench {
namespace {

/// Whether ten scores on each side of a threshold lie within a small share of the gap between the sides'
/// means. Two classes that happen not to overlap have their ten outermost spread over a tenth of it or more.
bool is_crowded(std::span<const double> scores, double threshold, double gap) {
  constexpr std::ptrdiff_t many = 10;
  const double reach = gap / 20;
  const auto near = [&](double sign) {
    return std::ranges::count_if(scores, [&](double score) {
      return sign * (score - threshold) >= 0 && sign * (score - threshold) <= reach;
    });
  };
  return near(1) >= many && near(-1) >= many;
}

struct Candidate {
  const Column* column;
  std::vector<std::uint8_t> mated;   ///< By tuple.
  std::optional<InputError> unread;  ///< Why `mated` is not to be trusted.
  bool cuts = false;                 ///< A threshold on some system's scores gives it.
  bool crowded = false;    ///< Many scores lie next to that threshold, where two classes would thin out.
  bool separates = false;  ///< Its classes' scores lie a deviation or more apart.

  bool varies() const { return std::ranges::count(mated, mated[0]) != std::ssize(mated); }
  bool is(Standing standing) const { return column->standing == standing; }
};

/// A word has many spellings, but 0 and -1 are two classes.
bool is_one_class(const std::string& a, const std::string& b) {
  return is_same_value(a, b) ||
         (is_truth(a) && parse_truth(a) == parse_truth(b) && !(is_number(a) && is_number(b)));
}

bool are_kinds_of_impostor(const std::string& a, const std::string& b) {
  return class_of_kind(a) == false && class_of_kind(b) == false;
}

/// Nothing if the cell does not say whether its pair is mated.
std::optional<bool> truth_of(const Column& column, const std::string& cell) {
  if (column.mated_values.empty() || cell.empty()) return parse_truth(cell);
  return std::ranges::any_of(column.mated_values, [&](const std::string& stated) {
    return is_same_value(cell, stated) || (!is_number(cell) && is_one_class(cell, stated));
  });
}

class TruthFinder {
 public:
  TruthFinder(TableRows& rows, const Reading& table, const ScoresRequest& request)
      : rows_(rows), table_(table), sheet_(table.sheet), request_(request) {}

  std::vector<Candidate> candidates() const {
    std::vector<Candidate> all;
    for (const Column* column : table_.truths()) {
      Candidate& candidate = all.emplace_back(read(*column));
      // A matcher may call its decision `is_genuine`, but `mated` is our own word.
      const bool sure =
          candidate.is(Standing::stated) || (candidate.is(Standing::certain) && column->word == "mated");
      if (!sure && !candidate.unread) measure(candidate);
    }
    return all;
  }

  /// The tuples on which any of `witnesses` differs from the first. Refuses them, unless they are to be
  /// omitted.
  std::vector<bool> conflicts(std::span<const Candidate> witnesses) const {
    std::vector<bool> marked(witnesses[0].mated.size());
    for (const Candidate& other : witnesses) {
      if (other.unread) throw InputError(*other.unread);
      for (std::size_t tuple = 0; tuple < marked.size(); ++tuple) {
        if (other.mated[tuple] == witnesses[0].mated[tuple]) continue;
        marked[tuple] = true;
        if (request_.omit_conflicts) continue;
        throw InputError(fmt::format("{} and {} both seem to say which pairs are mated, but they disagree",
                                     shown(name(witnesses[0])), shown(name(other))),
                         where(tuple),
                         fmt::format("say which is the truth, as with {}; or leave out such rows with {}",
                                     naming(witnesses[0]), setting("conflicts", "omit")));
      }
    }
    return marked;
  }

  /// How to name one of them as the truth, if none is taken for it.
  std::string advice(std::span<const Candidate> all) const {
    for (const bool cuts : {false, true}) {
      for (const Candidate& each : all) {
        if (each.unread || !each.varies() || each.cuts != cuts) continue;
        return fmt::format(
            "{}if {} is the truth, state {}",
            cuts ? shown(name(each)) + " is only a cut of the scores, as a matcher's decision is; " : "",
            shown(name(each)), naming(each));
      }
    }
    return "";
  }

  /// With no name to go by, `1` or `true` may as well mark impostors, who are nearly always the many.
  void refuse_if_mostly_mated(const Candidate& truth) const {
    const bool unnamed = sheet_.headed ? truth.is(Standing::unnamed)
                                       : request_.header.empty() && request_.format.empty() &&
                                             truth.column->mated_values.empty();
    const std::string other = origin(truth).non_mated_value;
    if (!unnamed || other.empty()) return;
    const auto& codes = rows_.columns.groups[TableRows::kind].codes;
    const auto mated = static_cast<std::size_t>(
        std::ranges::count_if(codes, [&](auto tuple) { return truth.mated[tuple] != 0; }));
    constexpr std::size_t fewest = 100;
    if (mated < std::max(fewest, 5 * (codes.size() - mated))) return;
    throw InputError(fmt::format("{} of the {} pairs would be mated, so the labels may run the other way",
                                 with_commas(mated), with_commas(codes.size())),
                     where(0),
                     fmt::format("if {} means the same person, state {}; if not, {}", shown(other),
                                 setting("mated_if", name(truth), other), naming(truth)));
  }

  TruthOrigin origin(const Candidate& truth) const {
    const auto tuple = static_cast<std::size_t>(std::ranges::min_element(truth.mated) - truth.mated.begin());
    const std::string& value = rows_.labels(*truth.column)[tuple];
    const bool arbitrary =
        truth.mated[tuple] == 0 &&
        (is_number(value) || among(folded(value), std::to_array<std::string_view>({"false", "no"})));
    return {name(truth), arbitrary ? value : "",
            truth.is(Standing::stated) && !truth.column->mated_values.empty(),
            sheet_.headed && truth.column->standing <= Standing::certain};
  }

 private:
  static const std::string& name(const Candidate& candidate) { return candidate.column->name; }
  Location where(std::size_t tuple) const { return rows_.tuple_locator(TableRows::kind)(tuple); }

  std::string naming(const Candidate& candidate) const {
    const auto tuple =
        static_cast<std::size_t>(std::ranges::max_element(candidate.mated) - candidate.mated.begin());
    return setting("mated_if", name(candidate), rows_.labels(*candidate.column)[tuple]);
  }

  Candidate read(const Column& column) const {
    Candidate candidate{&column};
    const Labels& labels = rows_.labels(column);
    const auto attacks = request_.attacks_non_mated ? attack_tuples(rows_, table_) : std::vector<bool>();
    // To list its values under `only` is to say that they are all known.
    const bool all_known =
        !column.mated_values.empty() && std::ranges::any_of(table_.filters, [&](const RowFilter& filter) {
          return filter.keep && filter.column == column.index;
        });
    const std::string* non_mated = nullptr;
    for (std::size_t tuple = 0; tuple < labels.codes.size(); ++tuple) {
      const std::string& cell = labels[tuple];
      const auto mated = truth_of(column, cell);
      const bool attack = !attacks.empty() && attacks[tuple];
      candidate.mated.push_back(!attack && mated == true ? 1 : 0);
      if (attack || mated == true || candidate.unread) continue;
      if (mated && non_mated == nullptr) non_mated = &cell;
      if (!mated)
        candidate.unread = unknown_value(candidate, cell, tuple);
      else if (!all_known && !is_one_class(cell, *non_mated) && !are_kinds_of_impostor(cell, *non_mated))
        candidate.unread = third_value(candidate, cell, *non_mated, tuple);
    }
    return candidate;
  }

  /// For a column with several values for the pairs that are not mated.
  std::string others_non_mated(const Candidate& candidate) const {
    constexpr std::size_t most_values = 12;
    const std::span<const std::string> values = rows_.labels(*candidate.column).names;
    if (values.size() > most_values || std::ranges::count(values, "") != 0) return "";
    std::vector<std::string> mated;
    std::ranges::copy_if(values, std::back_inserter(mated), [&](const auto& value) {
      return truth_of(*candidate.column, value).value_or(false);
    });
    if (mated.empty()) return "";
    return fmt::format("if all but {} are non-mated, state {}", shown(join(mated, "` and `")),
                       together(repeated_setting("mated_if", name(candidate), mated),
                                repeated_setting("only", name(candidate), values)));
  }

  InputError unknown_value(const Candidate& candidate, const std::string& cell, std::size_t tuple) const {
    const auto& values = rows_.labels(*candidate.column).names;
    return InputError(
        (cell.empty() ? "an empty cell" : shown(cell)) + " does not say whether the pair is mated",
        where(tuple),
        values.size() == 2 && !cell.empty()
            ? choice_of_value(name(candidate), values)
            : either({"leave out such rows with " + setting("omit", name(candidate), cell),
                      others_non_mated(candidate),
                      "write 1/0, true/false, yes/no, genuine/impostor or target/nontarget"}));
  }

  InputError third_value(const Candidate& candidate, const std::string& a, const std::string& b,
                         std::size_t tuple) const {
    // Beside 1 and 0, -1 or 2 is the likelier to be the odd one.
    const bool second = is_same_value(a, "0") || b.starts_with('-') || (!a.starts_with('-') && b > a);
    return InputError(fmt::format("{} holds both {} and {} for pairs that are not mated, so one may mark "
                                  "attacks or an unknown truth",
                                  shown(name(candidate)), shown(a), shown(b)),
                      where(tuple),
                      either({fmt::format("leave out those rows, with {} or {}",
                                          setting("omit", name(candidate), second ? b : a),
                                          setting("omit", name(candidate), second ? a : b)),
                              others_non_mated(candidate)}));
  }

  void measure(Candidate& candidate) const {
    const auto& codes = rows_.columns.groups[TableRows::kind].codes;
    for (const auto& scores : rows_.columns.numbers) {
      std::array<Spread, 2> classes;
      for (std::size_t row = 0; row < scores.size(); ++row)
        classes.at(candidate.mated[codes[row]]).add(scores[row]);
      const auto& [no, yes] = classes;
      if (no.count == 0 || yes.count == 0 || std::min(no.least, yes.least) == std::max(no.most, yes.most))
        continue;
      // Rounded scores may tie across the threshold.
      const double gap = yes.mean() - no.mean();
      if (no.most <= yes.least || yes.most <= no.least) {
        candidate.cuts = true;
        const double threshold = gap > 0 ? (no.most + yes.least) / 2 : (yes.most + no.least) / 2;
        candidate.crowded = candidate.crowded || is_crowded(scores, threshold, std::abs(gap));
      }
      candidate.separates = candidate.separates || 2 * gap * gap >= no.variance() + yes.variance();
    }
  }

  TableRows& rows_;
  const Reading& table_;
  const Sheet& sheet_;
  const ScoresRequest& request_;
};

/// The columns that are named as truth, and are not a decision. They must agree.
std::vector<Candidate> witnesses_among(std::vector<Candidate> all) {
  std::erase_if(all, [](const Candidate& each) {
    if (each.column->standing <= Standing::certain) return each.crowded;
    return each.column->standing > Standing::doubtful || each.cuts || (!each.unread && !each.varies());
  });
  return all;
}

/// Where nothing else gives the truth: a column with a weaker name, or the only one that behaves as truth
/// does.
std::vector<Candidate> last_resort(std::span<const Candidate> all, bool scored) {
  std::vector<Candidate> unnamed;
  for (const Candidate& each : all) {
    if (!each.crowded && (each.is(Standing::likely) || each.is(Standing::possible))) return {each};
    if (!each.unread && each.varies() && !each.cuts && (each.separates || !scored)) unnamed.push_back(each);
  }
  return unnamed.size() == 1 ? unnamed : std::vector<Candidate>();
}

/// Takes the role of truth from all columns but `chosen`, which may be null.
void keep_truth(Reading& table, const Column* chosen) {
  for (Column& column : table.columns) {
    if (column.role == ColumnRole::truth && &column != chosen) column.role = ColumnRole::none;
  }
}

}  // namespace

TableTruth settle_truth(TableRows& rows, Reading& table, const ScoresRequest& request, TableUse use,
                        Notes& notes) {
  const TruthFinder finder(rows, table, request);
  const auto all = finder.candidates();
  auto witnesses = witnesses_among(all);
  if (witnesses.empty() && !use.truth_elsewhere) witnesses = last_resort(all, !rows.columns.numbers.empty());
  if (witnesses.empty()) {
    const std::string advice =
        use.truth_elsewhere ? "" : either({missing_truth_advice(table), finder.advice(all)});
    keep_truth(table, nullptr);
    return {.origin = {.advice = advice}};
  }
  keep_truth(table, witnesses[0].column);
  finder.refuse_if_mostly_mated(witnesses[0]);
  TruthOrigin origin = finder.origin(witnesses[0]);
  origin.overruling = overruling_advice(table);
  const auto conflicts = finder.conflicts(witnesses);
  if (std::ranges::count(conflicts, false) == 0) {
    throw InputError("the columns of truth disagree on every row", table.sheet.locate_header(),
                     finder.advice(witnesses));
  }
  if (const std::size_t count = rows.leave_out(TableRows::kind, conflicts); count != 0) {
    add_once(notes.remarks, fmt::format("Left out of {}: {} rows whose columns of truth disagree.",
                                        shown_file(table.sheet.file->path()), with_commas(count)));
    erase_marked(witnesses[0].mated, conflicts);
  }
  return {std::move(witnesses[0].mated), origin};
}

}  // namespace matchbench
