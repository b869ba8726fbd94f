#include "formats/inputs.hpp"

#include <fmt/core.h>

#include <tuple>

#include "base/text.hpp"
#include "dataset/joins.hpp"
#include "dataset/mirrors.hpp"
#include "dataset/pair_rules.hpp"
#include "dataset/sides.hpp"
#include "dataset/subjects/subjects.hpp"
#include "formats/context.hpp"
#include "formats/readers/system_files.hpp"

namespace matchbench {
namespace {

/// A file's scores on their way through the rules for pairs.
struct Input : ScoreSet {
  std::vector<std::uint32_t> twins;  ///< Of the list's sides.
  Mirrors mirrors;
  bool has_selves = false;  ///< Whether its matrix has cells of a sample against itself.
  std::string pairing;      ///< What its `pairing_column` says, if it has one.

  /// A person's second look and a repeated attempt are trials of their own.
  bool counts_every_row() const { return ratings() || request().keep_repeats || pairing == listed_pairing; }
};

std::string take_pairing(Listing& listing) {
  const auto column = listing.pairs.kinds.attributes.extract(pairing_column);
  if (!column) return {};
  const auto& said = column.mapped().names;
  if (said.size() == 1 && (said[0] == one_set_pairing || said[0] == listed_pairing)) return said[0];
  throw InputError(fmt::format("`{}` must be `{}` in every row, or `{}` in every row", pairing_column,
                               one_set_pairing, listed_pairing),
                   {listing.file}, "correct the column, or remove it");
}

PairRules rules_of(const ScoresRequest& request) {
  return {!request.scale.empty(),    request.keep_repeats,         request.omit_conflicts,
          request.attacks_non_mated, request.labels == "per_side", request.labels == "loose"};
}

/// Whether two systems are columns of one table.
bool read_alike(const ScoresRequest& a, const ScoresRequest& b) {
  const auto way = [](const ScoresRequest& of) {
    return std::tie(of.file, of.format, of.names, of.header, of.probes, of.references, of.truth,
                    of.truth_names, of.truth_header, of.labels, of.subject_from, of.keep_repeats, of.scale,
                    static_cast<const RowKeys&>(of));
  };
  return (!a.column.empty() && !b.column.empty()) && way(a) == way(b);
}

std::string truth_advice(const Listing& listing) {
  const std::string other =
      "name the trials or labels as `truth` (`--truth FILE`), or add a column `mated`, or "
      "`probe_subject` and `reference_subject`";
  if (!listing.pairs.has_sample_ids()) return either({listing.truth.advice, other});
  // A pattern must fit both sides.
  constexpr std::size_t most_ids = 1000;
  std::vector<std::string> ids;
  for (const std::size_t side : {0, 1}) {
    const std::span<const std::string> all = samples_of(listing.pairs, side).ids;
    std::ranges::copy(all.first(std::min(all.size(), most_ids)), std::back_inserter(ids));
  }
  const std::string in_ids = pattern_advice(ids);
  return either({listing.truth.advice,
                 in_ids.empty() ? "if the ids name people, state " + setting("labels", "subjects") : in_ids,
                 other + ", or give a sample table (`--samples FILE`)"});
}

/// Gives a list with no truth that of `pairs.list` or of another system, and ratings what those know.
void borrow_truth(Input& input, const std::vector<Input>& all, InputContext& context) {
  Listing& listing = *input.listing;
  if (has_truth(listing.pairs) && !input.ratings()) return;
  std::vector<const Pairs*> donors;
  if (context.list) donors.push_back(context.list.get());
  for (const auto& other : all) {
    if (other.listing && !other.ratings() && &other != &input) donors.push_back(&other.listing->pairs);
  }
  std::optional<std::uint32_t> unknown;
  for (const Pairs* donor : donors) {
    auto entries = has_truth(*donor) ? entries_in(listing, *donor) : std::vector<std::uint32_t>();
    if (entries.empty()) continue;
    if (donor == context.list.get() && !has_truth(listing.pairs))
      leave_out_unlisted(listing, entries, "the list of pairs", context);
    const auto absent = std::ranges::find(entries, Dictionary::absent);
    if (absent == entries.end()) return adopt(listing, *donor, entries);
    unknown = absent - entries.begin();
  }
  if (has_truth(listing.pairs)) return;
  if (unknown) {
    throw InputError(fmt::format("pair {} is in no table that says whether it is mated",
                                 pair_name(listing.pairs, *unknown)),
                     listing.where(*unknown), "correct its name, or add a `mated` column");
  }
  throw InputError("nothing says which pairs are mated", listing.where(0),
                   either({people_table_advice(context), truth_advice(listing)}));
}

void refuse_if_only_attacks_differ(const Listing& listing) {
  if (listing.attacks == 0) return;
  for (std::uint32_t entry = 0; entry < listing.size(); ++entry) {
    if (!is_mated(listing.pairs, entry)) return;
  }
  throw InputError("there are no non-mated pairs but attacks, which are left out", {listing.file},
                   "to measure how often attacks are accepted, in place of the FMR, state " +
                       setting("attacks", "non_mated"));
}

/// Finds subjects for the lists that have none, `pairs.list` among them.
void add_subjects(std::vector<Input>& inputs, SystemFiles& files, InputContext& context) {
  std::vector<Pairs*> lacking;
  std::vector<const Samples*> known;
  std::string source;
  bool known_by_pair_id = false;
  const auto note_if_known = [&](const Pairs& pairs) {
    known_by_pair_id =
        known_by_pair_id || (pairs.has_subjects() && !pairs.has_sample_ids() && !pairs.pair_ids.empty());
    if (pairs.has_sample_ids() && pairs.has_subjects())
      known.insert(known.end(), {pairs.probes.get(), pairs.references.get()});
  };
  for (auto& input : inputs) {
    note_if_known(input.grid ? *input.grid->pairs : input.listing->pairs);
    if (input.grid || !lacks_only_subjects(input.listing->pairs)) continue;
    lacking.push_back(&input.listing->pairs);
    if (source.empty()) source = input.listing->file;
  }
  if (context.list) note_if_known(*context.list);
  if (context.list && lacks_only_subjects(*context.list)) {
    const auto list = std::make_shared<Pairs>(*context.list);
    context.list = list;
    lacking.push_back(list.get());
    source = context.list_as_read.file;
  }
  // Those get the real subjects when they are joined.
  if (known_by_pair_id) std::erase_if(lacking, [](const Pairs* pairs) { return !pairs->pair_ids.empty(); });
  if (lacking.empty() || find_subjects(lacking, known, source, context) != FoundSubjects::named) return;
  for (Pairs* pairs : lacking) files.join_subject_table(*pairs, source);
}

/// Returns the first input in which the two directions differ, or null.
const Input* find_mirrors(std::vector<Input>& inputs) {
  const Input* dissenter = nullptr;
  for (auto& input : inputs) {
    if (input.counts_every_row()) continue;
    input.mirrors = input.grid ? mirrors_in(*input.grid) : mirrors_in(*input.listing, input.twins);
    if (!input.mirrors.agree && dissenter == nullptr) dissenter = &input;
  }
  return dissenter;
}

void fold_mirrors(std::vector<Input>& inputs, InputContext& context) {
  const Input* dissenter = find_mirrors(inputs);
  for (auto& input : inputs) {
    const std::string file = shown_file(input.request().file);
    const auto selves = input.grid ? std::ranges::count_if(input.grid->twins,
                                                           [](auto row) { return row != Dictionary::absent; })
                                   : 0;
    input.has_selves = selves != 0;
    if (input.has_selves)
      add_once(context.remarks,
               fmt::format("Left out of {}: {} self-comparisons.", file, with_commas(selves)));
    if (input.mirrors.count == 0) {
      // A list of the pairs to evaluate says which side each sample is on.
      if (dissenter != nullptr || context.list || input.counts_every_row() || input.grid) continue;
      if (input.pairing != one_set_pairing && !input.mirrors.triangle) continue;
      add_once(context.remarks,
               fmt::format("{} is one set against itself, with each pair listed once.", file));
      fold(*input.listing, input.mirrors, std::move(input.twins));
      continue;
    }
    const std::string mirrors = fmt::format("{} mirrored pair{}", with_commas(input.mirrors.count),
                                            input.mirrors.count == 1 ? "" : "s");
    if (dissenter != nullptr) {
      add_once(context.remarks,
               fmt::format("Counted in both directions in {}: {}, since the two directions differ in {}.",
                           file, mirrors, shown_file(dissenter->request().file)));
      continue;
    }
    add_once(context.remarks,
             fmt::format("Counted once in {}: {}, since the two directions agree.", file, mirrors));
    if (input.grid && !is_one_set(*input.grid)) {
      const Listing& listing = input.listing.emplace(listing_of(*std::exchange(input.grid, std::nullopt)));
      input.twins = Dictionary(listing.pairs.probes->ids).find(listing.pairs.references->ids);
      input.mirrors = mirrors_in(listing, input.twins);
    }
    input.grid ? fold(*input.grid) : fold(*input.listing, input.mirrors, std::move(input.twins));
  }
}

Recorded recorded_of(Input& input, std::size_t reader, std::shared_ptr<const Pairs> pairs) {
  const ScoresRequest& request = *input.readers[reader];
  Recorded recorded{std::move(pairs), nullptr, request.distance ? request.distance : input.distance};
  recorded.as_read = input.as_read[reader];
  const std::string column =
      input.listing && !input.listing->score_names.empty() ? input.listing->score_names[reader] : "";
  recorded.assumptions = {
      input.listing ? input.listing->truth : TruthOrigin(),
      !input.ratings() && recorded.distance != false && is_distance_name(column) ? column : "",
      input.by_position, !input.ratings() && request.failure.empty() && !request.no_failures};
  if (input.has_selves)
    recorded.assumptions.truth.advice = "a sample against itself is left out; " + per_side_advice();
  if (!recorded.assumptions.distance_column.empty()) recorded.as_read.distance = true;
  recorded.scores = input.grid ? input.grid->scores : input.stored;
  if (!recorded.scores)
    recorded.scores = std::make_shared<MatrixScores>(std::move(input.listing->scores[reader]), 1);
  if (!input.ratings()) return recorded;
  const RatingScale scale(request);
  recorded.distance = scale.distance();
  recorded.decision_threshold = scale.decision_threshold();
  return recorded;
}

}  // namespace

Pairs read_pair_list(const ScoresRequest& request, InputContext& context) {
  Listing listing = SystemFiles(context, true).read_list(request);
  if (!listing.pairs.has_sample_ids() && listing.pairs.pair_ids.empty()) {
    throw InputError("the list does not name its pairs", listing.where(0),
                     "give it columns `probe_id` and `reference_id`, or `pair_id`");
  }
  apply_pair_rules(listing, rules_of(request), context);
  return std::move(listing.pairs);
}

std::vector<Recorded> read_recorded(std::span<const ScoresRequest> requests, InputContext& context) {
  std::vector<Input> inputs;
  for (const auto& request : requests) {
    const auto alike =
        std::ranges::find_if(inputs, [&](const Input& each) { return read_alike(each.request(), request); });
    (alike == inputs.end() ? inputs.emplace_back() : *alike).readers.push_back(&request);
  }
  SystemFiles files(context, inputs.size() > 1 || context.list);
  for (auto& input : inputs) files.read(input);
  for (auto& input : inputs) {
    if (input.listing) borrow_truth(input, inputs, context);
  }
  for (auto& input : inputs) {
    if (!input.listing) continue;
    input.pairing = take_pairing(*input.listing);
    PairRules rules = rules_of(input.request());
    rules.keep_repeats = rules.keep_repeats || input.pairing == listed_pairing;
    input.twins = apply_pair_rules(*input.listing, rules, context);
    refuse_if_only_attacks_differ(*input.listing);
  }
  add_subjects(inputs, files, context);
  fold_mirrors(inputs, context);

  std::vector<Recorded> results(requests.size());
  std::vector<std::shared_ptr<const Pairs>> distinct;
  if (context.list) distinct.push_back(context.list);
  for (auto& input : inputs) {
    auto pairs =
        input.grid ? input.grid->pairs : std::make_shared<const Pairs>(std::move(input.listing->pairs));
    const auto same =
        std::ranges::find_if(distinct, [&](const auto& known) { return same_pairs(*known, *pairs); });
    pairs = same == distinct.end() ? distinct.emplace_back(pairs) : *same;
    for (std::size_t i = 0; i < input.readers.size(); ++i)
      results[input.readers[i] - requests.data()] = recorded_of(input, i, pairs);
  }
  return results;
}

void refuse_unknown_attribute(const std::string& name, const Location& where, const InputContext& context) {
  if (context.found.contains(name) || name == "id" || name == "subject" || name == "rater" || name == "fold")
    return;
  if (const std::string& table = context.request.subjects;
      !table.empty() && std::ranges::count(context.files, table) == 0) {
    throw InputError(fmt::format("{} cannot be taken from {}, since the scores name no subjects", shown(name),
                                 shown_file(table)),
                     where,
                     "say where they are in the ids, as with " + setting("subject_from", "{subject}/*"));
  }
  std::vector<std::string> known(context.offered.begin(), context.offered.end());
  std::erase_if(known, is_label_name);
  throw InputError(fmt::format("{} is not an attribute of these pairs", shown(name)), where,
                   either({suggestion(name, known),
                           context.samples || !context.request.subjects.empty()
                               ? ""
                               : "give a table of samples or people that has it (`--samples FILE`)"}));
}

std::shared_ptr<const Pairs> checked_for_matching(std::shared_ptr<const Pairs> list, const Location& where) {
  if (list->has_sample_ids() && has_truth(*list)) return list;
  throw InputError(
      "a matcher needs each listed pair's two samples and its truth", where,
      "give the list `probe_id` and `reference_id`, and either it `mated` or the samples `subject`");
}

}  // namespace matchbench
