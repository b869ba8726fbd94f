#include "dataset/pair_rules.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>
#include <optional>

#include "base/text.hpp"
#include "dataset/id_index.hpp"
#include "dataset/sides.hpp"
#include "dataset/subjects/identity.hpp"
#include "dataset/subjects/side_subjects.hpp"

namespace matchbench {
namespace {

void remark_left_out(const Listing& listing, std::size_t count, std::string_view what, Notes& notes) {
  if (count == 0) return;
  add_once(notes.remarks, fmt::format("Left out of {}: {} {}{}.", shown_file(listing.file),
                                      with_commas(count), what, count == 1 ? "" : "s"));
}

[[noreturn]] void refuse_conflict(const Listing& listing, std::uint32_t entry) {
  const Pairs& pairs = listing.pairs;
  const bool mated = is_mated(pairs, entry);
  const std::string& column = listing.truth.column;
  std::string help =
      fmt::format("correct it, or leave out such rows{} with {}",
                  mated ? "" : ", which may be forgeries or other attacks,", setting("conflicts", "omit"));
  if (!column.empty())
    help += fmt::format("; if {} is not the truth, state {}", shown(column), setting("ignore", column));
  if (!listing.truth.overruling.empty()) help += "; " + listing.truth.overruling;
  throw InputError(
      fmt::format("the pair is marked {}mated{}, but its subjects are {} and {}", mated ? "" : "non-",
                  column.empty() || column == "mated" ? "" : " by " + shown(column),
                  shown(pairs.probes->subjects[pairs.probe[entry]]),
                  shown(pairs.references->subjects[pairs.reference[entry]])),
      listing.where(entry), help);
}

/// Where both subjects and a stated truth are given, they must agree, and the subjects then say it all.
void hold_truth_to_subjects(Listing& listing, bool omit_conflicts, Notes& notes) {
  Pairs& pairs = listing.pairs;
  if (!pairs.has_subjects() || pairs.kinds.mated.empty()) return;
  const SideSubjects subjects{pairs.probes->subjects, pairs.references->subjects};
  const auto first = static_cast<std::uint32_t>(first_disagreement(pairs, subjects));
  if (first < listing.size()) {
    // The truth may be by eye or finger, or know that `unknown` is nobody.
    if (auto finer = distinct_identities(pairs, {true, true}); agree(pairs, finer)) {
      give_subjects(pairs, std::move(finer));
    } else if (omit_conflicts) {
      std::vector<bool> marked(listing.size());
      for (std::uint32_t i = first; i < listing.size(); ++i)
        marked[i] = is_mated(pairs, i) != (subjects[0][pairs.probe[i]] == subjects[1][pairs.reference[i]]);
      remark_left_out(listing, std::ranges::count(marked, true), "conflicting row", notes);
      listing.drop(marked);
    } else {
      refuse_conflict(listing, first);
    }
  }
  pairs.kinds.mated.clear();
}

std::vector<std::uint32_t> twins_in(const IdIndex& index, std::size_t references) {
  std::vector<std::uint32_t> twins(references);
  for (std::size_t id = 0; id < index.rows[1].size(); ++id) {
    if (index.rows[1][id] != Dictionary::absent) twins[index.rows[1][id]] = index.rows[0][id];
  }
  return twins;
}

std::string people_advice(const Listing& listing) {
  return listing.pairs.has_subjects() ? "" : "; if the ids name people, " + setting("labels", "subjects");
}

std::size_t mark_self_comparisons(const Listing& listing, std::span<const std::uint32_t> twins,
                                  std::vector<bool>& marked) {
  const Pairs& pairs = listing.pairs;
  std::size_t count = 0;
  for (std::uint32_t i = 0; !twins.empty() && i < listing.size(); ++i) {
    if (twins[pairs.reference[i]] != pairs.probe[i]) continue;
    if (has_truth(pairs) && !is_mated(pairs, i)) {
      throw InputError(
          fmt::format("sample {} is marked non-mated with itself", shown(pairs.probes->ids[pairs.probe[i]])),
          listing.where(i), per_side_advice());
    }
    marked[i] = true;
    ++count;
  }
  return count;
}

void refuse_if_only_selves_are_mated(const Listing& listing, const std::vector<bool>& selves) {
  for (std::uint32_t i = 0; i < listing.size(); ++i) {
    if (!selves[i] && (!has_truth(listing.pairs) || is_mated(listing.pairs, i))) return;
  }
  throw InputError("every mated pair has one id on both sides, and a sample against itself is left out",
                   listing.where(std::ranges::find(selves, true) - selves.begin()),
                   per_side_advice() + people_advice(listing));
}

std::vector<Repeat> repeats_in(const Listing& listing, bool ratings) {
  const Pairs& pairs = listing.pairs;
  std::vector<Repeat> repeats;
  if (pairs.has_sample_ids())
    repeats = find_repeats(pairs.probe, pairs.probes->count, pairs.reference, pairs.references->count);
  if (!pairs.has_sample_ids() && !pairs.pair_ids.empty() && listing.scores.empty()) {
    const Labels named = Labels::of(pairs.pair_ids);
    return find_repeats(named.codes, named.names.size(), named.codes, named.names.size());
  }
  if (!ratings || (!pairs.has_sample_ids() && pairs.pair_ids.empty())) return repeats;
  std::vector<std::uint32_t> pair(listing.size());
  std::iota(pair.begin(), pair.end(), 0);
  for (const auto [first, later] : repeats) pair[later] = first;
  if (!pairs.has_sample_ids()) pair = Labels::of(pairs.pair_ids).codes;
  const Labels& raters = pairs.kinds.attributes.at("rater");
  std::vector<std::uint32_t> rater(listing.size());
  for (std::uint32_t i = 0; i < rater.size(); ++i) rater[i] = raters.codes[pairs.kind_of({0, i})];
  return find_repeats(rater, raters.names.size(), pair, pair.size());
}

/// What a repeat disagrees on; empty if it is exact.
std::string disagreement(const Listing& listing, Repeat repeat, bool ratings) {
  for (const auto& column : listing.scores) {
    const double a = column[repeat.first];
    const double b = column[repeat.later];
    if (a != b && !(std::isnan(a) && std::isnan(b))) return ratings ? "ratings from one rater" : "scores";
  }
  const auto a = listing.pairs.kind_of({0, repeat.first});
  const auto b = listing.pairs.kind_of({0, repeat.later});
  for (const auto& [name, labels] : listing.pairs.kinds.attributes) {
    if (labels.codes[a] != labels.codes[b]) return "values of " + shown(name);
  }
  return a == b ? "" : "truths";
}

std::string repeat_advice(const Listing& listing, const Location& first, const Location& second) {
  if (auto advice = listing.tell_apart ? listing.tell_apart(first, second) : ""; !advice.empty())
    return advice;
  return "remove one; if they are repeated attempts with one system, state " + setting("repeats", "keep") +
         people_advice(listing);
}

std::size_t mark_repeats(const Listing& listing, bool ratings, std::vector<bool>& marked) {
  std::optional<Repeat> conflict;
  std::size_t count = 0;
  for (const Repeat repeat : repeats_in(listing, ratings)) {
    if (marked[repeat.later]) continue;
    if ((!conflict || repeat.later < conflict->later) && !disagreement(listing, repeat, ratings).empty())
      conflict = repeat;
    marked[repeat.later] = true;
    ++count;
  }
  if (!conflict) return count;
  const Location first = listing.where(conflict->first);
  const Location second = listing.where(conflict->later);
  throw InputError(
      fmt::format("pair {} has two {}, on lines {} and {}", pair_name(listing.pairs, conflict->first),
                  disagreement(listing, *conflict, ratings), first.line, second.line),
      second, repeat_advice(listing, first, second));
}

}  // namespace

std::vector<std::uint32_t> apply_pair_rules(Listing& listing, const PairRules& rules, Notes& notes) {
  Pairs& pairs = listing.pairs;
  const auto twins_now = [&] {
    auto twins = listing.index && !rules.ids_per_side
                     ? twins_in(*listing.index, pairs.references->count)
                     : Dictionary(pairs.probes->ids).find(pairs.references->ids);
    listing.index.reset();
    return checked_twins(
        std::move(twins), *pairs.probes, [&](std::size_t row) { return listing.locate_sample(0, row); },
        *pairs.references, [&](std::size_t row) { return listing.locate_sample(1, row); });
  };
  if (rules.ids_per_side) name_sides_apart(pairs);
  if (rules.loose_subjects) spell_subjects_plainly(pairs);
  if (!rules.keep_attacks) hold_truth_to_subjects(listing, rules.omit_conflicts, notes);
  merge_equal_kinds(pairs);
  warn_of_subjects_alike(pairs, listing.file, notes);
  auto twins = twins_now();
  std::vector<bool> marked(listing.size());
  const std::size_t selves = mark_self_comparisons(listing, twins, marked);
  if (selves != 0) refuse_if_only_selves_are_mated(listing, marked);
  const std::size_t repeats =
      rules.keep_repeats || listing.distinct ? 0 : mark_repeats(listing, rules.ratings, marked);
  remark_left_out(listing, selves, "self-comparison", notes);
  remark_left_out(listing, repeats, "exact repeat", notes);
  if (selves + repeats == 0) return twins;
  listing.drop(marked);
  return twins_now();
}

void drop_repeats(Listing& listing, Notes& notes) {
  merge_equal_kinds(listing.pairs);
  std::vector<bool> marked(listing.size());
  const std::size_t repeats = mark_repeats(listing, false, marked);
  remark_left_out(listing, repeats, "exact repeat", notes);
  if (repeats != 0) listing.drop(marked);
  listing.distinct = true;
}

}  // namespace matchbench
