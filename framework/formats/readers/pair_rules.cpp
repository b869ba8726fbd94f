// The rules on truth, self-comparisons and repeats in a list of pairs.
#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "dataset/side_subjects.hpp"
#include "formats/context.hpp"
#include "formats/readers/lists.hpp"

namespace matchbench {
namespace {

/// Where both subjects and a stated truth are given, they must agree, and the subjects then say it all.
void settle_truth(Listing& listing) {
  Pairs& pairs = listing.pairs;
  if (!pairs.has_subjects() || pairs.kinds.mated.empty()) return;
  const Labels& probes = pairs.probes->subjects;
  const Labels& references = pairs.references->subjects;
  if (const auto i = static_cast<std::uint32_t>(first_disagreement(pairs, {probes, references}));
      i < listing.size()) {
    throw InputError(fmt::format("the pair is marked {}mated, but its subjects are {} and {}",
                                 is_mated(pairs, i) ? "" : "non-", shown(probes[pairs.probe[i]]),
                                 shown(references[pairs.reference[i]])),
                     listing.where(i), "correct the truth or the subjects");
  }
  pairs.kinds.mated.clear();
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
          listing.where(i), "if probes and references are numbered apart, give them distinct ids");
    }
    marked[i] = true;
    ++count;
  }
  return count;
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
  const Location second = listing.where(conflict->later);
  throw InputError(
      fmt::format("pair {} has two {}, on lines {} and {}", pair_name(listing.pairs, conflict->first),
                  disagreement(listing, *conflict, ratings), listing.where(conflict->first).line,
                  second.line),
      second,
      "remove one, or state `repeats: keep` if they are repeated attempts, or `labels: subjects` if the ids "
      "name people");
}

}  // namespace

std::vector<std::uint32_t> apply_pair_rules(Listing& listing, const ScoresRequest& request,
                                            InputContext& context) {
  Pairs& pairs = listing.pairs;
  const auto twins_now = [&] {
    return twins_of(
        *pairs.probes, [&](std::size_t row) { return listing.locate_sample(0, row); }, *pairs.references,
        [&](std::size_t row) { return listing.locate_sample(1, row); });
  };
  settle_truth(listing);
  merge_equal_kinds(pairs);
  warn_of_subjects_alike(pairs, listing.file, context);
  auto twins = twins_now();
  std::vector<bool> marked(listing.size());
  const std::size_t selves = mark_self_comparisons(listing, twins, marked);
  const std::size_t repeats =
      request.keep_repeats ? 0 : mark_repeats(listing, !request.scale.empty(), marked);
  const auto remark = [&](std::size_t count, std::string_view what) {
    if (count != 0)
      add_once(context.remarks,
               fmt::format("Left out of {}: {} {}.", shown_file(listing.file), with_commas(count), what));
  };
  remark(selves, selves == 1 ? "self-comparison" : "self-comparisons");
  remark(repeats, repeats == 1 ? "exact repeat" : "exact repeats");
  if (selves + repeats == 0) return twins;
  listing.drop(marked);
  return twins_now();
}

}  // namespace matchbench
