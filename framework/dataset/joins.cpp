#include "dataset/joins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/parallel.hpp"
#include "base/results/results.hpp"
#include "base/text.hpp"
#include "dataset/dictionary.hpp"
#include "dataset/pair_rules.hpp"
#include "dataset/sides.hpp"
#include "stats/score_key.hpp"

namespace matchbench {
namespace {

/// Finds a list's entries by the rows of their samples.
class EntryFinder {
 public:
  explicit EntryFinder(const Pairs& list) : starts_(list.probes->count + 2), keys_(list.probe.size()) {
    for (const auto probe : list.probe) ++starts_[probe + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t entry = 0; entry < keys_.size(); ++entry)
      keys_[starts_[list.probe[entry] + 1]++] = key(list.reference[entry]) | entry;
    for_each_range(keys_.size(), [&](std::size_t begin, std::size_t end) {
      // Each probe's run is sorted by the task in whose range it starts.
      for (auto start = std::ranges::lower_bound(starts_, begin); *start < end; ++start)
        std::sort(keys_.data() + start[0], keys_.data() + start[1]);
    });
  }

  /// Writes the first entry with each of these rows, or absent.
  void find(std::span<const Cell> rows, std::uint32_t* entries) const {
    // All the runs first, so that the cache misses of each loop overlap.
    std::vector<std::span<const std::uint64_t>> runs(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].row == Dictionary::absent) continue;
      runs[i] = {keys_.data() + starts_[rows[i].row], keys_.data() + starts_[rows[i].row + 1]};
      __builtin_prefetch(runs[i].data());
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto run = runs[i];
      const std::size_t at =
          count_leading(run.size(), [&](std::size_t place) { return run[place] < key(rows[i].column); });
      const bool found = at < run.size() && run[at] >> 32U == rows[i].column;
      entries[i] = found ? static_cast<std::uint32_t>(run[at]) : Dictionary::absent;
    }
  }

 private:
  static std::uint64_t key(std::uint32_t reference) { return std::uint64_t{reference} << 32U; }

  std::vector<std::uint32_t> starts_;
  Buffer<std::uint64_t> keys_;  ///< Reference, then entry, in a sorted run for each probe.
};

std::vector<std::uint32_t> entries_by_ids(const Pairs& pairs, const Pairs& donor, bool loose) {
  std::array<std::vector<std::uint32_t>, 2> rows;
  for_each_index(2, [&](std::size_t side) {
    const Samples& ours = samples_of(pairs, side);
    const Samples& theirs = samples_of(donor, side);
    rows.at(side).resize(ours.count);
    if (&ours == &theirs)
      std::iota(rows.at(side).begin(), rows.at(side).end(), 0);
    else
      rows.at(side) =
          loose ? find_files_loosely(theirs.ids, ours.ids) : Dictionary(theirs.ids).find(ours.ids);
    rows.at(side).resize(ours.count, Dictionary::absent);
  });
  const EntryFinder finder(donor);
  auto entries = large_vector<std::uint32_t>(pairs.probe.size());
  for_each_range(entries.size(), [&](std::size_t begin, std::size_t end) {
    std::array<Cell, 256> cells{};
    for (std::size_t first = begin; first < end; first += cells.size()) {
      const auto some = std::span(cells).first(std::min(cells.size(), end - first));
      for (std::size_t i = 0; i < some.size(); ++i)
        some[i] = {rows[0][pairs.probe[first + i]], rows[1][pairs.reference[first + i]]};
      finder.find(some, &entries[first]);
    }
  });
  return entries;
}

std::vector<std::uint32_t> entries_either_way(Pairs& pairs, const Pairs& donor, bool loose = false) {
  const auto swap_sides = [&] {
    std::swap(pairs.probes, pairs.references);
    std::swap(pairs.probe, pairs.reference);
  };
  auto entries = entries_by_ids(pairs, donor, loose);
  const auto met = std::ssize(entries) - std::ranges::count(entries, Dictionary::absent);
  if (2 * met > std::min(std::ssize(entries), std::ssize(donor.probe))) return entries;
  swap_sides();
  auto swapped = entries_by_ids(pairs, donor, loose);
  if (std::ssize(swapped) - std::ranges::count(swapped, Dictionary::absent) > met) return swapped;
  swap_sides();
  return entries;
}

/// The distinct combinations of an entry's own code and its donor's. `codes` becomes the combination's.
struct Crossing {
  std::vector<std::uint32_t> ours, theirs;

  Crossing(Buffer<std::uint32_t>& codes, std::size_t count, const Buffer<std::uint32_t>& donor_codes,
           std::size_t donor_count, std::span<const std::uint32_t> entries) {
    codes.resize(entries.size(), 0);
    Buffer<std::uint32_t> donated(entries.size());
    std::ranges::transform(entries, donated.begin(),
                           [&](auto entry) { return donor_codes.empty() ? 0 : donor_codes[entry]; });
    std::vector<std::uint32_t> earlier(entries.size(), Dictionary::absent);
    for (const auto [first, later] : find_repeats(codes, count, donated, donor_count)) earlier[later] = first;
    for (std::size_t i = 0; i < codes.size(); ++i) {
      if (earlier[i] == Dictionary::absent) {
        ours.push_back(codes[i]);
        theirs.push_back(donated[i]);
      }
      codes[i] =
          earlier[i] == Dictionary::absent ? static_cast<std::uint32_t>(ours.size() - 1) : codes[earlier[i]];
    }
  }
};

template <class Column>
void fill_if_lacking(Column& ours, Column& theirs) {
  if (ours.empty()) ours = std::move(theirs);
}

void warn_of_unscored(const Listing& listing, const Listing& truth, std::size_t count, std::uint32_t example,
                      Notes& notes) {
  add_once(
      notes.warnings,
      fmt::format("{} of the trials in {} have no score in {}, such as {}; they count as failed comparisons.",
                  with_commas(count), shown_file(truth.file), shown_file(listing.file),
                  pair_name(truth.pairs, example)));
}

/// Whether a list knows no more of its pairs than their names.
bool is_bare(const Pairs& pairs) {
  const auto is_plain = [](const Samples& side) { return side.subjects.empty() && side.attributes.empty(); };
  return is_plain(*pairs.probes) && is_plain(*pairs.references) && pairs.kinds.mated.empty() &&
         pairs.kinds.attributes.empty();
}

void take_pairs(Listing& listing, Listing truth) {
  truth.scores = std::move(listing.scores);
  truth.score_names = std::move(listing.score_names);
  truth.file = std::move(listing.file);
  listing = std::move(truth);
}

bool meet_all(std::span<const std::uint32_t> entries, std::size_t trials) {
  std::vector<std::uint8_t> met(trials + 1);
  for (const auto entry : entries) met[std::min<std::size_t>(entry, trials)] = 1;
  return std::find(met.begin(), met.end() - 1, 0) == met.end() - 1;
}

/// Puts the scores in the order of the trials, unless a trial has two.
bool reorder_scores(Listing& listing, const Listing& truth, std::span<const std::uint32_t> entries,
                    Notes& notes) {
  std::vector<bool> scored(truth.size());
  for (const auto entry : entries) {
    if (scored[entry]) return false;
    scored[entry] = true;
  }
  if (entries.size() < truth.size()) {
    warn_of_unscored(listing, truth, truth.size() - entries.size(),
                     std::ranges::find(scored, false) - scored.begin(), notes);
  }
  for (auto& column : listing.scores) {
    Buffer<double> ordered(truth.size());
    if (entries.size() < truth.size()) std::ranges::fill(ordered, undefined);
    for_each_range(entries.size(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) ordered[entries[i]] = column[i];
    });
    column = std::move(ordered);
  }
  return true;
}

/// The rows of a list's file.
std::size_t rows_of(const Listing& list) { return std::max(list.omitted.size(), list.size()); }

void check_position_join(const std::string& file, std::size_t scores, const Listing& truth, Notes& notes) {
  if (scores != rows_of(truth)) {
    throw InputError(
        fmt::format("{} scores for {} pairs", with_commas(scores), with_commas(rows_of(truth))), {file},
        fmt::format("there must be one for each pair of {}, in its order, with `nan` for a failure",
                    shown_file(truth.file)));
  }
  add_once(notes.remarks, fmt::format("The {} scores of {} are joined to {} by position.",
                                      with_commas(scores), shown_file(file), shown_file(truth.file)));
}

/// Adds the trials that have no score, as failures.
void add_unscored(Listing& listing, const Listing& truth, std::vector<std::uint32_t>& entries, Notes& notes) {
  std::vector<bool> scored(truth.size());
  for (const auto entry : entries) scored[entry] = true;
  const std::size_t before = listing.size();
  for (std::uint32_t entry = 0; entry < truth.size(); ++entry) {
    if (!scored[entry]) entries.push_back(entry);
  }
  if (entries.size() == before) return;
  warn_of_unscored(listing, truth, entries.size() - before, entries[before], notes);
  // The trials' own sides take over, since the scores' lack some samples.
  listing.pairs = {.listed = true};
  for (const std::size_t side : {0, 1}) side_of(listing.pairs, side) = std::make_shared<Samples>(Samples{1});
  for (auto& column : listing.scores) column.resize(entries.size(), undefined);
  listing.where = [own = std::move(listing.where), trials = truth.where, entries, before](std::size_t i) {
    return i < before ? own(i) : trials(entries[i]);
  };
}

void mark_true_pairs(Listing& listing, const Listing& truth, std::span<const std::uint32_t> entries) {
  Pairs stated{std::make_shared<Samples>(Samples{1}), std::make_shared<const Samples>(Samples{1}), true};
  stated.kinds = {2, {0, 1}};
  stated.kind = {0, 1};
  std::vector<std::uint32_t> classes;
  for (const auto entry : entries) classes.push_back(entry == Dictionary::absent ? 0 : 1);
  if (std::ranges::count(classes, 1) == 0) {
    throw InputError(fmt::format("none of these pairs is in {}", shown_file(listing.file)), truth.where(0),
                     "each line needs a query, then its true template");
  }
  adopt(listing, stated, classes);
}

}  // namespace

bool name_pairs_alike(const Pairs& a, const Pairs& b) {
  return (a.has_sample_ids() && b.has_sample_ids()) || (!a.pair_ids.empty() && !b.pair_ids.empty());
}

std::vector<std::uint32_t> entries_in(Listing& listing, const Pairs& donor) {
  Pairs& pairs = listing.pairs;
  if (!name_pairs_alike(pairs, donor)) return {};
  listing.index.reset();
  if (pairs.has_sample_ids() && donor.has_sample_ids()) return entries_either_way(pairs, donor);
  const Labels names = Labels::of(donor.pair_ids);
  const DistinctRows distinct({&names}, names.codes.size());
  auto entries = Dictionary(names.names).find(pairs.pair_ids);
  std::vector<bool> ambiguous(names.names.size());
  for (std::uint32_t entry = 0; entry < names.codes.size(); ++entry) {
    const auto first = distinct.firsts[names.codes[entry]];
    if (donor.probe[first] != donor.probe[entry] || donor.reference[first] != donor.reference[entry] ||
        (has_truth(donor) && is_mated(donor, first) != is_mated(donor, entry))) {
      ambiguous[names.codes[entry]] = true;
    }
  }
  for (std::uint32_t i = 0; i < entries.size(); ++i) {
    if (entries[i] == Dictionary::absent) continue;
    if (ambiguous[entries[i]]) {
      throw InputError(
          fmt::format("{} names more than one pair in the other table", shown(pairs.pair_ids[i])),
          listing.where(i), "give each pair an id of its own");
    }
    entries[i] = distinct.firsts[entries[i]];
  }
  return entries;
}

void adopt(Listing& listing, const Pairs& donor, std::span<const std::uint32_t> entries) {
  Pairs& pairs = listing.pairs;
  listing.index.reset();
  for (std::uint32_t i = 0; has_truth(pairs) && has_truth(donor) && i < entries.size(); ++i) {
    if (is_mated(pairs, i) == is_mated(donor, entries[i])) continue;
    throw InputError(fmt::format("pair {} is {}mated here, but not in the table that it is joined to",
                                 pair_name(pairs, i), is_mated(pairs, i) ? "" : "non-"),
                     listing.where(i),
                     listing.truth.column.empty()
                         ? "correct one of them"
                         : fmt::format("correct one of them; if {} is not the truth, state {}",
                                       shown(listing.truth.column), setting("ignore", listing.truth.column)));
  }
  for (const std::size_t side : {0, 1}) {
    const Samples& given = side == 0 ? *donor.probes : *donor.references;
    const Crossing crossing(codes_of(pairs, side), side_of(pairs, side)->count,
                            side == 0 ? donor.probe : donor.reference, given.count, entries);
    Samples ours = side_of(pairs, side)->subset(crossing.ours);
    Samples theirs = given.subset(crossing.theirs);
    fill_if_lacking(ours.ids, theirs.ids);
    fill_if_lacking(ours.subjects, theirs.subjects);
    fill_if_lacking(ours.paths, theirs.paths);
    fill_if_lacking(ours.contents, theirs.contents);
    fill_if_lacking(ours.rows, theirs.rows);
    ours.attributes.merge(theirs.attributes);
    ours.ids =
        distinct_ids(Labels::of(ours.ids), [&](std::size_t row) { return listing.locate_sample(side, row); });
    side_of(pairs, side) = std::make_shared<Samples>(std::move(ours));
  }
  const Crossing crossing(pairs.kind, pairs.kinds.count, donor.kind, donor.kinds.count, entries);
  pairs.kinds = subset_of(pairs.kinds, crossing.ours);
  PairKinds theirs = subset_of(donor.kinds, crossing.theirs);
  fill_if_lacking(pairs.kinds.mated, theirs.mated);
  pairs.kinds.attributes.merge(theirs.attributes);
  if (!pairs.pair_ids.empty() || donor.pair_ids.empty()) return;
  for (const auto entry : entries) pairs.pair_ids.push_back(donor.pair_ids[entry]);
}

void leave_out_unlisted(Listing& listing, std::vector<std::uint32_t>& entries, std::string_view list,
                        Notes& notes) {
  std::vector<bool> unlisted(entries.size());
  for (std::size_t i = 0; i < entries.size(); ++i) unlisted[i] = entries[i] == Dictionary::absent;
  const std::size_t count = std::erase(entries, Dictionary::absent);
  if (count == 0) return;
  if (entries.empty()) {
    throw InputError(
        fmt::format("none of these pairs, such as {}, is in {}", pair_name(listing.pairs, 0), list),
        listing.where(0), "the two files must spell the ids alike and put them in the same order");
  }
  listing.drop(unlisted);
  add_once(notes.remarks, fmt::format("{} scores in {} are left out, as their pairs are not in {}.",
                                      with_commas(count), shown_file(listing.file), list));
}

void join_by_name(Listing& listing, Listing truth, Notes& notes) {
  const bool by_ids = listing.pairs.has_sample_ids() && truth.pairs.has_sample_ids();
  auto entries = by_ids ? entries_in(listing, truth.pairs) : std::vector<std::uint32_t>();
  // Nothing meets a trial that repeats an earlier one, so most lists need no search for those.
  truth.distinct = by_ids && meet_all(entries, truth.size());
  const std::size_t trials = truth.size();
  if (!truth.distinct) drop_repeats(truth, notes);
  if (!by_ids || truth.size() != trials) entries = entries_in(listing, truth.pairs);
  const bool loose = by_ids && std::ranges::count(entries, Dictionary::absent) == std::ssize(entries);
  if (loose) entries = entries_either_way(listing.pairs, truth.pairs, true);
  const char* key = loose    ? "the two sample ids, without extensions and leading folders"
                    : by_ids ? "the two sample ids"
                             : "the pairs' ids";
  add_once(notes.remarks,
           fmt::format("{} is joined to {} on {}: {} of its {} rows meet.", shown_file(listing.file),
                       shown_file(truth.file), key,
                       with_commas(entries.size() - std::ranges::count(entries, Dictionary::absent)),
                       with_commas(entries.size())));
  if (!has_truth(truth.pairs)) return mark_true_pairs(listing, truth, entries);
  leave_out_unlisted(listing, entries, shown_file(truth.file), notes);
  const bool adds_nothing =
      is_bare(listing.pairs) && (by_ids ? listing.pairs.pair_ids.empty() : !listing.pairs.has_sample_ids());
  if (adds_nothing && reorder_scores(listing, truth, entries, notes))
    return take_pairs(listing, std::move(truth));
  add_unscored(listing, truth, entries, notes);
  adopt(listing, truth.pairs, entries);
  listing.truth = std::move(truth.truth);
}

void join_by_position(Listing& listing, Listing truth, Notes& notes) {
  check_position_join(listing.file, rows_of(listing), truth, notes);
  // Each loses the rows that the other has left out.
  for (const auto& [list, other] : {std::pair(&listing, &truth), std::pair(&truth, &listing)}) {
    std::vector<bool> marked = other->omitted;
    if (!marked.empty() && !list->omitted.empty()) erase_marked(marked, list->omitted);
    if (!marked.empty()) list->drop(marked);
  }
  if (is_bare(listing.pairs) && !listing.pairs.has_sample_ids() && listing.pairs.pair_ids.empty())
    return take_pairs(listing, std::move(truth));
  std::vector<std::uint32_t> entries(listing.size());
  std::iota(entries.begin(), entries.end(), 0);
  adopt(listing, truth.pairs, entries);
  listing.truth = std::move(truth.truth);
}

void join_by_position(const std::string& file, Buffer<double> scores, Listing& truth, Notes& notes) {
  check_position_join(file, scores.size(), truth, notes);
  if (!truth.omitted.empty()) erase_marked(scores, truth.omitted);
  truth.scores.push_back(std::move(scores));
}

}  // namespace matchbench
