// Which of a table's two-valued columns is the truth.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "dataset/listing.hpp"
#include "formats/readers/evidence.hpp"
#include "formats/readers/spread.hpp"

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
  TruthColumn role;
  std::vector<std::uint8_t> mated;   ///< By tuple.
  std::optional<InputError> unread;  ///< Why `mated` is not to be trusted.
  bool cuts = false;                 ///< A threshold on some system's scores gives it.
  bool crowded = false;    ///< Many scores lie next to that threshold, where two classes would thin out.
  bool separates = false;  ///< Its classes' scores lie a deviation or more apart.

  bool varies() const { return std::ranges::count(mated, mated[0]) != std::ssize(mated); }
  bool is(Standing standing) const { return role.standing == standing; }
};

/// A word has many spellings, but 0 and -1 are two classes.
bool is_one_class(const std::string& a, const std::string& b) {
  return is_same_value(a, b) ||
         (is_truth(a) && parse_truth(a) == parse_truth(b) && !(is_number(a) && is_number(b)));
}

std::string choice_of_value(const std::string& column, const std::vector<std::string>& values) {
  std::vector<std::string> choices;
  for (const auto& value : values) choices.push_back(setting("mated_if", column, value));
  return "say which value means mated: " + join(choices, " or ");
}

class TruthFinder {
 public:
  TruthFinder(TableRows& rows, const Reading& reading, const ScoresRequest& request)
      : rows_(rows), reading_(reading), sheet_(reading.sheet), request_(request) {}

  std::vector<Candidate> candidates() const {
    std::vector<Candidate> all;
    for (const auto& role : reading_.roles.truths) {
      Candidate& candidate = all.emplace_back(read(role));
      if (role.standing > Standing::certain && !candidate.unread) measure(candidate);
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
    if (std::string subjects = subject_advice(); !subjects.empty()) return subjects;
    for (const auto column : reading_.roles.unused) {
      const auto& values = reading_.contents[column].values;
      const auto truth = as_truth(sheet_.names[column]);
      if (!truth || values.size() < 2 || values.size() > (truth->standing == Standing::unnamed ? 2 : 3))
        continue;
      return fmt::format("if {} is the truth, {}", shown(sheet_.names[column]),
                         choice_of_value(sheet_.names[column], {values.begin(), values.end()}));
    }
    return "";
  }

  /// With no name to go by, `1` or `true` may as well mark impostors, who are nearly always the many.
  void refuse_if_mostly_mated(const Candidate& truth) const {
    const bool unnamed =
        sheet_.headed ? truth.is(Standing::unnamed)
                      : request_.header.empty() && request_.format.empty() && truth.role.mated_value.empty();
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
    const std::string& value = rows_.labels(TableRows::kind, truth.role.column)[tuple];
    const bool arbitrary =
        truth.mated[tuple] == 0 &&
        (is_number(value) || among(folded(value), std::to_array<std::string_view>({"false", "no"})));
    return {name(truth), arbitrary ? value : "",
            truth.is(Standing::stated) && !truth.role.mated_value.empty(),
            sheet_.headed && truth.role.standing <= Standing::certain};
  }

 private:
  const std::string& name(const Candidate& candidate) const { return sheet_.names[candidate.role.column]; }
  /// Two columns that draw on one set of names may be the subjects.
  std::string subject_advice() const {
    const auto& [probe, reference] = reading_.roles.sides;
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; sheet_.headed && column < sheet_.names.size(); ++column) {
      const ColumnContents& contents = reading_.contents[column];
      const bool sample_id = reading_.roles.has_ids() && (column == probe.id || column == reference.id);
      if (!sample_id && contents.kind != ColumnContents::fractions && contents.values.size() > 2 &&
          !contents.counts_rows && !mentions_bookkeeping(sheet_.names[column]))
        columns.push_back(column);
    }
    for (const auto first : columns) {
      for (const auto second : columns) {
        const auto agree = [&](const auto& row) { return second < row.size() && row[first] == row[second]; };
        if (first >= second || std::ranges::none_of(sheet_.head, agree)) continue;
        return fmt::format("if {} and {} name the two people, state {}", shown(sheet_.names[first]),
                           shown(sheet_.names[second]),
                           settings("names", {{"probe_subject", sheet_.names[first]},
                                              {"reference_subject", sheet_.names[second]}}));
      }
    }
    return "";
  }

  Location where(std::size_t tuple) const { return rows_.tuple_locator(TableRows::kind)(tuple); }

  std::string naming(const Candidate& candidate) const {
    const auto tuple =
        static_cast<std::size_t>(std::ranges::max_element(candidate.mated) - candidate.mated.begin());
    return setting("mated_if", name(candidate), rows_.labels(TableRows::kind, candidate.role.column)[tuple]);
  }

  Candidate read(const TruthColumn& role) const {
    Candidate candidate{role};
    const Labels& labels = rows_.labels(TableRows::kind, role.column);
    const auto attacks =
        request_.attacks_non_mated ? attack_tuples(rows_, reading_.roles) : std::vector<bool>();
    const auto stated = parse_truth(role.mated_value);
    const std::string* non_mated = nullptr;
    for (std::size_t tuple = 0; tuple < labels.codes.size(); ++tuple) {
      const std::string& cell = labels[tuple];
      auto mated = parse_truth(cell);
      if (!role.mated_value.empty() && !cell.empty())
        mated = is_same_value(cell, role.mated_value) || (stated && stated == mated && !is_number(cell));
      const bool attack = !attacks.empty() && attacks[tuple];
      candidate.mated.push_back(!attack && mated == true ? 1 : 0);
      if (attack || mated == true || candidate.unread) continue;
      if (mated && non_mated == nullptr) non_mated = &cell;
      if (!mated)
        candidate.unread = unknown_value(candidate, cell, tuple);
      else if (!is_one_class(cell, *non_mated))
        candidate.unread = third_value(candidate, cell, *non_mated, tuple);
    }
    return candidate;
  }

  InputError unknown_value(const Candidate& candidate, const std::string& cell, std::size_t tuple) const {
    const auto& values = rows_.labels(TableRows::kind, candidate.role.column).names;
    return InputError(
        (cell.empty() ? "an empty cell" : shown(cell)) + " does not say whether the pair is mated",
        where(tuple),
        values.size() == 2 && !cell.empty() ? choice_of_value(name(candidate), values)
                                            : "write 1/0, true/false, yes/no, genuine/impostor or "
                                              "target/nontarget; or leave out such rows with " +
                                                  setting("omit", name(candidate), cell));
  }

  InputError third_value(const Candidate& candidate, const std::string& a, const std::string& b,
                         std::size_t tuple) const {
    // Beside 1 and 0, -1 or 2 is the odd one.
    const bool second = is_same_value(a, "0") || b.starts_with('-') || (!a.starts_with('-') && b > a);
    return InputError(
        fmt::format(
            "{} holds both {} and {} for pairs that are not mated, so one may mean that the truth is unknown",
            shown(name(candidate)), shown(a), shown(b)),
        where(tuple),
        fmt::format("leave out those rows, as with {}; or give all non-mated pairs one value",
                    setting("omit", name(candidate), second ? b : a)));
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
  const Reading& reading_;
  const Sheet& sheet_;
  const ScoresRequest& request_;
};

/// The columns that are named as truth, and are not a decision. They must agree.
std::vector<Candidate> witnesses_among(std::vector<Candidate> all) {
  std::erase_if(all, [](const Candidate& each) {
    if (each.role.standing <= Standing::certain) return false;
    return each.role.standing > Standing::doubtful || each.cuts || (!each.unread && !each.varies());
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

}  // namespace

bool may_hold_decision(const Roles& roles, bool truth_elsewhere) {
  if (roles.truths.empty() || roles.truths.back().standing <= Standing::certain) return false;
  return truth_elsewhere || roles.truths.size() > 1 || roles.truths[0].standing != Standing::likely;
}

TableTruth settle_truth(TableRows& rows, const Reading& reading, const ScoresRequest& request,
                        bool truth_elsewhere, Notes& notes) {
  const TruthFinder finder(rows, reading, request);
  const auto all = finder.candidates();
  auto witnesses = witnesses_among(all);
  if (witnesses.empty() && !truth_elsewhere) witnesses = last_resort(all, !rows.columns.numbers.empty());
  if (witnesses.empty()) return {.origin = {.advice = truth_elsewhere ? "" : finder.advice(all)}};
  finder.refuse_if_mostly_mated(witnesses[0]);
  const TruthOrigin origin = finder.origin(witnesses[0]);
  const auto conflicts = finder.conflicts(witnesses);
  if (std::ranges::count(conflicts, false) == 0)
    throw InputError("the columns of truth disagree on every row", reading.sheet.locate_header());
  if (const std::size_t count = rows.leave_out(TableRows::kind, conflicts); count != 0) {
    add_once(notes.remarks, fmt::format("Left out of {}: {} rows whose columns of truth disagree.",
                                        shown_file(reading.sheet.file->path()), with_commas(count)));
    erase_marked(witnesses[0].mated, conflicts);
  }
  return {witnesses[0].role, std::move(witnesses[0].mated), origin};
}

}  // namespace matchbench
