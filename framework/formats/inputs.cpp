#include "formats/inputs.hpp"

#include <fmt/core.h>

#include <tuple>

#include "base/text.hpp"
#include "dataset/subjects.hpp"
#include "formats/context.hpp"
#include "formats/readers/lists.hpp"
#include "formats/readers/matrices.hpp"
#include "formats/readers/mirrors.hpp"

namespace matchbench {
namespace {

/// One reading of one file, as a list or as a grid.
struct Reading {
  std::vector<const ScoresRequest*> readers;
  std::optional<Listing> listing;
  std::optional<Grid> grid;
  std::vector<std::uint32_t> twins;  ///< Of the list's sides.
  std::optional<bool> distance;      ///< If the format says.
  Mirrors mirrors;

  const ScoresRequest& request() const { return *readers[0]; }
  bool ratings() const { return !request().scale.empty(); }
};

/// Whether two systems are columns of one table.
bool read_alike(const ScoresRequest& a, const ScoresRequest& b) {
  const auto way = [](const ScoresRequest& of) {
    return std::tie(of.file, of.format, of.names, of.probes, of.references, of.truth, of.labels,
                    of.subject_from, of.keep_repeats, of.scale);
  };
  return (!a.column.empty() && !b.column.empty()) && way(a) == way(b);
}

class ListReader {
 public:
  /// Large files' pair ids are kept only where `need_pair_ids`, or where nothing else names the pairs.
  ListReader(InputContext& context, bool need_pair_ids) : context_(context), need_pair_ids_(need_pair_ids) {}

  /// Pairs without scores. Their sides are joined to the tables only if they may need it for their truth.
  Listing read_pairs(const ScoresRequest& request, bool may_be_true_pairs = false) {
    const Recognised file =
        recognise(open_input(request.file, request.where, context_), request, Content::pairs, context_);
    Listing listing = file.shape == Recognised::lfw ? read_lfw(file.sheet)
                                                    : read_rows(file, {}, keeps_pair_ids(file), context_);
    take_subjects(listing.pairs, request.subject_from, request.file, context_);
    if (!may_be_true_pairs || has_truth(listing.pairs)) complete_sides(listing, file.loose_ids);
    return listing;
  }

  void read(Reading& reading) {
    const ScoresRequest& request = reading.request();
    if (request.file.empty()) {
      reading.listing = read_two_lists(request, context_);
      return;
    }
    const Recognised file =
        recognise(open_input(request.file, request.where, context_), request, Content::scores, context_);
    if (file.shape == Recognised::values || !request.templates.empty() ||
        (file.shape == Recognised::npy && is_list(*file.sheet.file, request))) {
      reading.listing = read_in_order(file.sheet.file, request);
    } else if (file.shape == Recognised::rows) {
      reading.listing = read_table(file, reading.readers);
    } else {
      read_matrix(file, reading);
    }
  }

  /// For pairs that got their subjects after their sides were completed.
  void join_subject_table(Pairs& pairs, const std::string& file) {
    if (context_.request.subjects.empty()) return;
    for (const std::size_t side : {0, 1})
      joiner_.add_subject_attributes(own_side(pairs, side), [&](std::size_t) { return Location{file}; });
  }

 private:
  static bool is_list(const FileBytes& file, const ScoresRequest& request) {
    const mb::Matrix matrix = npy_in(file);
    return matrix.flat || (request.probes.empty() && std::min(matrix.rows, matrix.columns) == 1);
  }

  bool keeps_pair_ids(const Recognised& file) const {
    constexpr std::size_t large = std::size_t{64} << 20U;
    return need_pair_ids_ || file.sheet.text().size() < large;
  }

  void complete_sides(Listing& listing, bool loose) {
    if (!context_.samples && context_.request.subjects.empty()) return;
    const auto strict = loose ? Joiner::Ids::loose : Joiner::Ids::exact;
    const auto ids = listing.pairs.has_sample_ids() ? strict : Joiner::Ids::optional;
    for (const std::size_t side : {0, 1}) {
      Samples samples = *side_of(listing.pairs, side);
      joiner_.complete(samples, ids, [&](std::size_t row) { return listing.locate_sample(side, row); });
      side_of(listing.pairs, side) = std::make_shared<Samples>(std::move(samples));
    }
  }

  static ScoresRequest truth_request(const ScoresRequest& request) {
    return {.file = request.truth, .keep_repeats = request.keep_repeats, .where = request.where};
  }

  Listing read_table(const Recognised& file, Readers readers) {
    const ScoresRequest& request = *readers[0];
    Listing listing = read_rows(file, readers, keeps_pair_ids(file), context_);
    if (!request.truth.empty()) {
      // Joined first, as scores outside the trials need not be in the sample table.
      Listing truth = read_pairs(truth_request(request), true);
      apply_pair_rules(truth, truth_request(request), context_);
      join_truth(listing, truth, context_);
    }
    take_subjects(listing.pairs, request.subject_from, request.file, context_);
    complete_sides(listing, file.loose_ids);
    return listing;
  }

  /// Scores, or IJB's embeddings, that go by the order of a list of pairs.
  Listing read_in_order(const SharedFile& file, const ScoresRequest& request) {
    if (request.truth.empty() && !context_.list) {
      throw InputError(
          "the file does not say which pairs its numbers belong to", {request.file},
          "name the list of pairs as `truth`, or give two lists of scores as `mated` and `non_mated`");
    }
    Listing listing = request.truth.empty()
                          ? Listing{request.file,
                                    *context_.list,
                                    {},
                                    [path = request.file](std::size_t) { return Location{path}; }}
                          : read_pairs(truth_request(request));
    if (!request.subject_from.empty()) {
      take_subjects(listing.pairs, request.subject_from, listing.file, context_);
      join_subject_table(listing.pairs, listing.file);
    }
    listing.scores.push_back(request.templates.empty()
                                 ? read_values(file, FailureMarkers(request.failure))
                                 : score_ijb_templates(file, request, listing, context_));
    if (listing.scores[0].size() != listing.size()) {
      throw InputError(fmt::format("{} scores for {} pairs", with_commas(listing.scores[0].size()),
                                   with_commas(listing.size())),
                       {request.file},
                       request.truth.empty()
                           ? "name the list as `truth`, so that its repeats keep their places"
                           : "there must be one for each line of the list, with `nan` for a failure");
    }
    return listing;
  }

  void read_matrix(const Recognised& file, Reading& reading) {
    const ScoresRequest& request = reading.request();
    Grid grid = grids_.read(file, request);
    reading.distance = grid.distance;
    if (request.truth.empty()) {
      check_square(grid, context_);
      reading.grid = std::move(grid);
      return;
    }
    Listing& listing =
        reading.listing.emplace(listing_of(grid, open_input(request.truth, request.where, context_).get()));
    add_once(context_.remarks,
             fmt::format("{} is read as an OpenBR matrix, of which the mask keeps {} pairs.",
                         shown_file(request.file), with_commas(listing.size())));
  }

  InputContext& context_;
  bool need_pair_ids_;
  Joiner joiner_{context_};
  GridReader grids_{context_, joiner_};
};

/// Gives a list with no truth that of `pairs.list` or of another system, and ratings what those know.
void borrow_truth(Reading& reading, const std::vector<Reading>& all, InputContext& context) {
  Listing& listing = *reading.listing;
  if (has_truth(listing.pairs) && !reading.ratings()) return;
  std::vector<const Pairs*> donors;
  if (context.list) donors.push_back(context.list.get());
  for (const auto& other : all) {
    if (other.listing && !other.ratings() && &other != &reading) donors.push_back(&other.listing->pairs);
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
                   "add columns `probe_subject` and `reference_subject`, or `mated`; or give a sample table, "
                   "or the trials as `truth`; or state `labels: subjects` if the ids name people");
}

/// Finds subjects for the lists that have none, `pairs.list` among them.
void add_subjects(std::vector<Reading>& readings, ListReader& reader, InputContext& context) {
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
  for (auto& reading : readings) {
    note_if_known(reading.grid ? *reading.grid->pairs : reading.listing->pairs);
    if (reading.grid || !lacks_only_subjects(reading.listing->pairs)) continue;
    lacking.push_back(&reading.listing->pairs);
    if (source.empty()) source = reading.listing->file;
  }
  if (context.list) note_if_known(*context.list);
  if (context.list && lacks_only_subjects(*context.list)) {
    const auto list = std::make_shared<Pairs>(*context.list);
    context.list = list;
    lacking.push_back(list.get());
    source = context.list_file;
  }
  // Those get the real subjects when they are joined.
  if (known_by_pair_id) std::erase_if(lacking, [](const Pairs* pairs) { return !pairs->pair_ids.empty(); });
  if (lacking.empty() || find_subjects(lacking, known, source, context) != FoundSubjects::named) return;
  for (Pairs* pairs : lacking) reader.join_subject_table(*pairs, source);
}

void fold_mirrors(std::vector<Reading>& readings, InputContext& context) {
  const Reading* dissenter = nullptr;
  for (auto& reading : readings) {
    // A person's second look and a repeated attempt are trials of their own.
    if (reading.ratings() || reading.request().keep_repeats) continue;
    reading.mirrors = reading.grid ? mirrors_in(*reading.grid) : mirrors_in(*reading.listing, reading.twins);
    if (!reading.mirrors.agree && dissenter == nullptr) dissenter = &reading;
  }
  for (auto& reading : readings) {
    const std::string file = shown_file(reading.request().file);
    const auto selves =
        reading.grid
            ? std::ranges::count_if(reading.grid->twins, [](auto row) { return row != Dictionary::absent; })
            : 0;
    if (selves != 0)
      add_once(context.remarks,
               fmt::format("Left out of {}: {} self-comparisons.", file, with_commas(selves)));
    if (reading.mirrors.count == 0) continue;
    const std::string mirrors = fmt::format("{} mirrored pair{}", with_commas(reading.mirrors.count),
                                            reading.mirrors.count == 1 ? "" : "s");
    if (dissenter != nullptr) {
      add_once(context.remarks,
               fmt::format("Counted in both directions in {}: {}, since the two directions differ in {}.",
                           file, mirrors, shown_file(dissenter->request().file)));
      continue;
    }
    add_once(context.remarks,
             fmt::format("Counted once in {}: {}, since the two directions agree.", file, mirrors));
    if (reading.grid && !is_one_set(*reading.grid)) {
      const Listing& listing =
          reading.listing.emplace(listing_of(*std::exchange(reading.grid, std::nullopt)));
      reading.mirrors =
          mirrors_in(listing, Dictionary(listing.pairs.probes->ids).find(listing.pairs.references->ids));
    }
    reading.grid ? fold(*reading.grid) : fold(*reading.listing, reading.mirrors);
  }
}

Recorded recorded_of(Reading& reading, std::size_t reader, std::shared_ptr<const Pairs> pairs) {
  const ScoresRequest& request = *reading.readers[reader];
  Recorded recorded{std::move(pairs), nullptr, request.distance ? request.distance : reading.distance};
  recorded.scores = reading.grid
                        ? reading.grid->scores
                        : std::make_shared<MatrixScores>(std::move(reading.listing->scores[reader]), 1);
  if (!reading.ratings()) return recorded;
  const RatingScale scale(request);
  recorded.distance = scale.distance();
  recorded.decision_threshold = scale.decision_threshold();
  return recorded;
}

}  // namespace

Pairs read_pair_list(const ScoresRequest& request, InputContext& context) {
  Listing listing = ListReader(context, true).read_pairs(request);
  if (!listing.pairs.has_sample_ids() && listing.pairs.pair_ids.empty()) {
    throw InputError("the list does not name its pairs", listing.where(0),
                     "give it columns `probe_id` and `reference_id`, or `pair_id`");
  }
  apply_pair_rules(listing, request, context);
  context.list_file = request.file;
  return std::move(listing.pairs);
}

std::vector<Recorded> read_recorded(std::span<const ScoresRequest> requests, InputContext& context) {
  std::vector<Reading> readings;
  for (const auto& request : requests) {
    const auto alike = std::ranges::find_if(
        readings, [&](const Reading& each) { return read_alike(each.request(), request); });
    (alike == readings.end() ? readings.emplace_back() : *alike).readers.push_back(&request);
  }
  ListReader reader(context, readings.size() > 1 || context.list);
  for (auto& reading : readings) reader.read(reading);
  for (auto& reading : readings) {
    if (reading.listing) borrow_truth(reading, readings, context);
  }
  for (auto& reading : readings) {
    if (reading.listing) reading.twins = apply_pair_rules(*reading.listing, reading.request(), context);
  }
  add_subjects(readings, reader, context);
  fold_mirrors(readings, context);

  std::vector<Recorded> results(requests.size());
  std::vector<std::shared_ptr<const Pairs>> distinct;
  if (context.list) distinct.push_back(context.list);
  for (auto& reading : readings) {
    auto pairs =
        reading.grid ? reading.grid->pairs : std::make_shared<const Pairs>(std::move(reading.listing->pairs));
    const auto same =
        std::ranges::find_if(distinct, [&](const auto& known) { return same_pairs(*known, *pairs); });
    pairs = same == distinct.end() ? distinct.emplace_back(pairs) : *same;
    for (std::size_t i = 0; i < reading.readers.size(); ++i)
      results[reading.readers[i] - requests.data()] = recorded_of(reading, i, pairs);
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
  const std::vector<std::string> known(context.offered.begin(), context.offered.end());
  throw InputError(fmt::format("{} is not an attribute of these pairs", shown(name)), where,
                   suggestion(name, known));
}

std::shared_ptr<const Pairs> checked_for_matching(std::shared_ptr<const Pairs> list, const Location& where) {
  if (list->has_sample_ids() && has_truth(*list)) return list;
  throw InputError(
      "a matcher needs each listed pair's two samples and its truth", where,
      "give the list `probe_id` and `reference_id`, and either it `mated` or the samples `subject`");
}

}  // namespace matchbench
