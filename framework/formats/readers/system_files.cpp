#include "formats/readers/system_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "dataset/id_index.hpp"
#include "dataset/joins.hpp"
#include "dataset/mirrors.hpp"
#include "dataset/subjects/subjects.hpp"
#include "formats/context.hpp"
#include "formats/detection/description.hpp"

namespace matchbench {
namespace {

bool is_list(const Reading& reading, const ScoresRequest& request) {
  if (reading.shape != Reading::array) return reading.shape == Reading::values;
  const mb::Matrix matrix = npy_in(*reading.sheet.file);
  return matrix.flat || (request.probes.empty() && std::min(matrix.rows, matrix.columns) == 1);
}

/// The keys on rows apply to whichever of a system's files has their column, but one of them must.
void refuse_unknown_columns(const ScoresRequest& request, const Reading& file, const Reading* truth) {
  std::vector<std::string> names = request.ignore;
  for (const auto& key : {request.mated_if, request.only, request.omit}) {
    for (const auto& [name, values] : key) names.push_back(name);
  }
  const auto has = [](const Reading* reading, const std::string& name) {
    return reading != nullptr && reading->shape == Reading::rows && reading->sheet.find(name);
  };
  for (const auto& name : names) {
    if (has(&file, name) || has(truth, name)) continue;
    if (file.shape == Reading::rows) file.sheet.column(name, request.where);
    throw InputError(fmt::format("{} is read as {}, so it has no column {}", shown_file(request.file),
                                 file.title, shown(name)),
                     request.where, "leave out that key");
  }
}

/// Whether a table has columns that may be ids under unknown names, by which its rows may be in another
/// order.
bool may_have_ids(const Reading& table) {
  const auto may_be_id = [](const Column& column) {
    return column.role == ColumnRole::pair_id
               ? !column.counts_rows
               : column.role == ColumnRole::none && column.is_text() && !column.is_few_valued();
  };
  return table.has_ids() || std::ranges::any_of(table.columns, may_be_id);
}

/// Offers a column that both tables have and that may name the pairs.
std::string joining_advice(const Reading& table, const Reading& truth) {
  for (const Column& ours : table.columns) {
    const auto theirs = std::ranges::find(truth.columns, ours.word, &Column::word);
    if (ours.word.empty() || theirs == truth.columns.end() || ours.is_fractions() || !ours.is_distinct())
      continue;
    return fmt::format(
        "if {} names the pairs in both, state {}", shown(ours.name),
        together(setting("names", "pair_id", ours.name), setting("truth_names", "pair_id", theirs->name)));
  }
  return "both need `probe_id` and `reference_id`, or both a `pair_id`; name each column, as with " +
         setting(table.has_ids() ? "truth_names" : "names", "probe_id", "COLUMN");
}

/// Whether all that names the rows of two tables is their numbers, which start at 0 in one and at 1 in the
/// other.
bool are_numbered_apart(const Reading& a, const Reading& b) {
  const auto first_number = [](const Reading& table) {
    const Column* column = table.find(ColumnRole::pair_id);
    return column != nullptr && !table.has_ids() && column->counts_rows ? table.sheet.head[0][column->index]
                                                                        : "";
  };
  const std::string firsts = first_number(a) + ' ' + first_number(b);
  return firsts == "0 1" || firsts == "1 0";
}

/// What stands between the two samples' ids in a pair's id such as `a.jpg b.jpg`, going by the first trials.
std::optional<std::string> separator_in(std::span<const std::string> pair_ids, const Pairs& trials) {
  constexpr std::size_t most_tried = 8;
  for (std::size_t entry = 0; entry < std::min(trials.probe.size(), most_tried); ++entry) {
    const std::string& first = trials.probes->ids[trials.probe[entry]];
    const std::string& second = trials.references->ids[trials.reference[entry]];
    const std::size_t size = first.size() + second.size();
    for (const std::string& id : pair_ids) {
      if (id.size() <= size || !id.starts_with(first) || !id.ends_with(second)) continue;
      std::string between = id.substr(first.size(), id.size() - size);
      if (name_key(between).empty() || name_key(between) == "vs") return between;
    }
  }
  return std::nullopt;
}

/// Names the trials as the scores do, if those hold both samples' ids in one cell.
void spell_pair_ids(Pairs& trials, const Pairs& scored, bool reference_first) {
  if (!trials.has_sample_ids() || !trials.pair_ids.empty() || scored.has_sample_ids()) return;
  const auto turn = [&] {
    if (!reference_first) return;
    std::swap(trials.probes, trials.references);
    std::swap(trials.probe, trials.reference);
  };
  turn();
  const auto separator = separator_in(scored.pair_ids, trials);
  for (std::size_t entry = 0; separator && entry < trials.probe.size(); ++entry) {
    trials.pair_ids.push_back(trials.probes->ids[trials.probe[entry]] + *separator +
                              trials.references->ids[trials.reference[entry]]);
  }
  turn();
}

}  // namespace

ScoresRequest truth_request(const ScoresRequest& request) {
  ScoresRequest truth{.file = request.truth,
                      .names = request.truth_names,
                      .header = request.truth_header,
                      .where = request.where};
  static_cast<RowKeys&>(truth) = request;
  return truth;
}

bool SystemFiles::ids_give_truth(const ScoresRequest& request) const {
  return !request.subject_from.empty() || (context_.samples && !context_.samples->subjects.empty());
}

RowOptions SystemFiles::options_for(const Reading& table, const ScoresRequest& request) const {
  constexpr std::size_t large = std::size_t{64} << 20U;
  const bool named = table.has_ids() || table.has(ColumnRole::pair_id);
  return {need_pair_ids_ || table.sheet.text().size() < large,
          table.has_subjects() || !request.truth.empty() || (table.has_ids() && ids_give_truth(request)) ||
              (named && context_.list && has_truth(*context_.list))};
}

SystemFiles::PairFile SystemFiles::read_pairs(const ScoresRequest& request, Expected::Content content) {
  const SharedFile file = open_input(request.file, request.where, context_);
  PairFile read{detect_reading(file, request,
                               {content, content == Expected::pairs && ids_give_truth(request)}, context_)};
  Reading& reading = read.reading;
  RowOptions options = options_for(reading, request);
  options.index_ids = content == Expected::truth;
  read.listing = reading.shape == Reading::array       ? read_truth_array(*file)
                 : reading.shape == Reading::lfw       ? read_lfw(reading.sheet)
                 : reading.shape == Reading::two_lines ? read_two_lines(reading.sheet)
                                                       : read_rows(reading, request, {}, options, context_);
  if (reading.shape != Reading::rows) {
    add_once(context_.remarks,
             fmt::format("{} is read as {}, with the truth of {} pairs.", shown_file(request.file),
                         reading.title, with_commas(read.listing.size())));
  }
  return read;
}

Listing SystemFiles::read_list(const ScoresRequest& request) {
  auto [reading, listing] = read_pairs(request, Expected::pairs);
  refuse_unknown_columns(request, reading, nullptr);
  complete_sides(listing, request, reading.loose_ids);
  state_reading(reading, context_.list_as_read = request);
  context_.list_has_reference_first = reading.reference_first();
  return std::move(listing);
}

void SystemFiles::read(ScoreSet& set) {
  const ScoresRequest& request = set.request();
  for (const ScoresRequest* reader : set.readers) set.as_read.push_back(*reader);
  if (request.file.empty()) {
    std::tie(set.listing, set.stored) = read_two_lists(request, context_);
    return;
  }
  const SharedFile file = open_input(request.file, request.where, context_);
  std::optional<PairFile> truth;
  if (!request.truth.empty() && !is_openbr(file->bytes()))
    truth = read_pairs(truth_request(request), Expected::truth);
  Expected expected{.truth_elsewhere = truth || context_.list || ids_give_truth(request)};
  if (context_.list) expected.reference_first = context_.list_has_reference_first;
  if (truth && truth->reading.has_ids()) expected.reference_first = truth->reading.reference_first();
  Reading reading = detect_reading(file, request, expected, context_);
  refuse_unknown_columns(request, reading, truth ? &truth->reading : nullptr);

  if (!request.templates.empty() || is_list(reading, request))
    read_in_order(reading, truth, set);
  else if (reading.shape == Reading::two_lists)
    std::tie(set.listing, set.stored) = read_side_by_side(reading, request, context_);
  else if (reading.shape == Reading::rows || reading.shape == Reading::scored_lfw)
    read_table(reading, truth, set);
  else
    read_matrix(reading, set);

  for (ScoresRequest& keys : set.as_read) {
    if (request.templates.empty()) state_reading(reading, keys);
    if (reading.shape == Reading::rows) {
      const std::string& column = reading.sheet.names[score_column(reading, keys)];
      if (!among(name_key(column), std::to_array<std::string_view>({"score", "rating"})))
        keys.column = column;
    }
    if (!truth) continue;
    ScoresRequest of_truth = truth_request(request);
    state_reading(truth->reading, of_truth);
    keys.truth_names = of_truth.names;
    keys.truth_header = of_truth.header;
    keys.mated_if.merge(of_truth.mated_if);
  }
}

void SystemFiles::read_table(Reading& table, std::optional<PairFile>& truth, ScoreSet& set) {
  const ScoresRequest& request = set.request();
  RowOptions options = options_for(table, request);
  if (truth) options.trials = &truth->listing;
  Listing& listing = set.listing.emplace(table.shape == Reading::rows
                                             ? read_rows(table, request, set.readers, options, context_)
                                             : read_scored_lfw(table, request, context_));
  if (truth) spell_pair_ids(truth->listing.pairs, listing.pairs, truth->reading.reference_first());
  const bool by_name = truth && name_pairs_alike(listing.pairs, truth->listing.pairs) &&
                       !are_numbered_apart(table, truth->reading);
  if (by_name) {
    if (!truth->listing.pairs.has_subjects() && !truth->listing.truth.advice.empty())
      throw InputError("nothing says which pairs are mated", truth->listing.where(0),
                       truth->listing.truth.advice);
    join_by_name(listing, std::move(truth->listing), context_);
  } else if (truth) {
    const Pairs& trials = truth->listing.pairs;
    if (may_have_ids(table) && (trials.has_sample_ids() || may_have_ids(truth->reading))) {
      throw InputError(fmt::format("the scores cannot be joined to {}", shown_file(request.truth)),
                       listing.where(0), joining_advice(table, truth->reading));
    }
    join_by_position(listing, std::move(truth->listing), context_);
    set.by_position = true;
  }
  // Only now, as scores outside the trials need not be in the sample table.
  complete_sides(listing, request, table.loose_ids || (truth && truth->reading.loose_ids));
}

/// Scores, or IJB's embeddings, that go by the order of a list of pairs.
void SystemFiles::read_in_order(const Reading& list, std::optional<PairFile>& truth, ScoreSet& set) {
  const ScoresRequest& request = set.request();
  if (!truth && !context_.list) {
    throw InputError("the file does not say which pairs its numbers belong to", {request.file},
                     "name the pairs or their labels as `truth` (`--truth FILE`), or give two lists of "
                     "scores as `mated` and "
                     "`non_mated` (`--mated FILE --non-mated FILE`)");
  }
  Listing pairs = truth ? std::move(truth->listing)
                        : Listing{.file = context_.list_as_read.file,
                                  .pairs = *context_.list,
                                  .where = [path = request.file](std::size_t) { return Location{path}; }};
  if (truth) complete_sides(pairs, request, truth->reading.loose_ids);
  set.by_position = true;
  if (!request.templates.empty()) {
    pairs.scores.push_back(score_ijb_templates(list.sheet.file, request, pairs, context_));
    set.listing = std::move(pairs);
    return;
  }
  Buffer<double> scores = read_values(list, FailureMarkers(request.failure));
  if (!truth && scores.size() != pairs.size()) {
    throw InputError(
        fmt::format("{} scores for {} pairs", with_commas(scores.size()), with_commas(pairs.size())),
        {request.file}, "name the list as `truth`, so that its repeats keep their places");
  }
  pairs.score_names = {list_name(list)};
  join_by_position(request.file, std::move(scores), pairs, context_);
  set.listing = std::move(pairs);
}

void SystemFiles::read_matrix(const Reading& matrix, ScoreSet& set) {
  const ScoresRequest& request = set.request();
  Grid grid = grids_.read(matrix, request);
  set.distance = grid.distance;
  set.by_position = grid.by_position;
  if (request.truth.empty()) {
    check_square(grid, request.labels == "subjects");
    set.grid = std::move(grid);
    return;
  }
  set.listing = listing_of(grid, open_input(request.truth, request.where, context_).get());
  add_once(context_.remarks, fmt::format("{} is read as an OpenBR matrix, of which the mask keeps {} pairs.",
                                         shown_file(request.file), with_commas(set.listing->size())));
}

void SystemFiles::complete_sides(Listing& listing, const ScoresRequest& request, bool loose) {
  take_subjects(listing.pairs, request.subject_from, request.file, context_);
  if (!context_.samples && context_.request.subjects.empty()) return;
  // Loose ids may be respelled.
  if (loose) listing.index.reset();
  const auto strict = loose ? Joiner::Ids::loose : Joiner::Ids::exact;
  const auto ids = listing.pairs.has_sample_ids() ? strict : Joiner::Ids::optional;
  const bool looked_up = listing.index && listing.index->ids == context_.sample_ids;
  for (const std::size_t side : {0, 1}) {
    joiner_.complete(
        own_side(listing.pairs, side), ids, [&](std::size_t row) { return listing.locate_sample(side, row); },
        looked_up ? listing.index->codes.at(side) : std::span<const std::uint32_t>());
  }
}

void SystemFiles::join_subject_table(Pairs& pairs, const std::string& file) {
  if (context_.request.subjects.empty()) return;
  for (const std::size_t side : {0, 1})
    joiner_.add_subject_attributes(own_side(pairs, side), [&](std::size_t) { return Location{file}; });
}

}  // namespace matchbench
