// Tables with a row for each pair.
#include <fmt/core.h>

#include <cmath>

#include "base/results/results.hpp"
#include "base/text.hpp"
#include "dataset/sides.hpp"
#include "formats/context.hpp"
#include "formats/detection/description.hpp"
#include "formats/evidence/evidence.hpp"
#include "formats/readers/lists.hpp"
#include "formats/text/rewriting.hpp"

namespace matchbench {
namespace {

std::vector<std::size_t> group_of(std::initializer_list<const Column*> columns,
                                  const ColumnsByName& attributes = {}) {
  std::vector<std::size_t> group;
  for (const Column* column : columns) {
    if (column != nullptr) group.push_back(column->index);
  }
  for (const auto& [name, column] : attributes) group.push_back(column);
  return group;
}

/// The attributes that `group_of` put at the end of a group.
Attributes take_attributes(ColumnGroup& group, const ColumnsByName& names, InputContext& context) {
  Attributes attributes;
  auto labels = group.columns.end() - static_cast<std::ptrdiff_t>(names.size());
  for (const auto& [name, column] : names) {
    if (name != "rater") context.spellings.unify(name, *labels, context.warnings);
    attributes[name] = std::move(*labels++);
  }
  return attributes;
}

/// Refuses the first id that two of the side's rows share.
void refuse_shared_id(const Labels& ids, const Samples& side, const Locator& where) {
  std::vector<std::size_t> first_with(ids.names.size(), side.count);
  for (std::size_t row = 0; row < side.count; ++row) {
    const std::size_t first = first_with[ids.codes[row]] = std::min(first_with[ids.codes[row]], row);
    const auto compare = [&](std::string_view what, const Labels& labels) {
      if (labels.empty() || labels.codes[first] == labels.codes[row]) return;
      refuse_two_labels("sample " + shown(ids[row]), what, labels[first], where(first), labels[row],
                        where(row));
    };
    compare("subject", side.subjects);
    for (const auto& [name, labels] : side.attributes) compare(name, labels);
  }
}

/// Where only one side has ids, they are labels that may start anew for each subject.
std::vector<std::string> qualified_ids(const Labels& ids, const Samples& side) {
  std::vector<std::string> texts;
  for (std::size_t row = 0; row < side.count; ++row) {
    std::string& text =
        texts.emplace_back(side.subjects.empty() ? ids[row] : side.subjects[row] + '/' + ids[row]);
    for (const auto& [name, labels] : side.attributes) text += '/' + labels[row];
  }
  return texts;
}

/// Where most ids recur under several subjects, as `1.jpg` does in each one's folder, a sample is named by
/// both.
void qualify_shared_ids(Columns& columns) {
  const auto recurs = [](const ColumnGroup& group) {
    const std::size_t ids = group.columns[0].names.size();
    return 2 * ids <= group.count &&
           2 * ids <= DistinctRows({group.columns.data(), &group.columns[1]}, group.count).firsts.size();
  };
  const auto sides = std::span(columns.groups).first(2);
  if (std::ranges::none_of(sides, recurs)) return;
  for (ColumnGroup& group : sides) {
    std::vector<std::string> ids;
    for (std::size_t tuple = 0; tuple < group.count; ++tuple) {
      const std::string& id = group.columns[0][tuple];
      ids.push_back(id.empty() ? id : group.columns[1][tuple] + '/' + id);
    }
    group.columns[0] = Labels::of(ids);
  }
}

std::shared_ptr<const Samples> side_from(ColumnGroup& group, const Reading& table, std::size_t which,
                                         const Locator& where, InputContext& context) {
  const bool sample_ids = table.has_ids();
  const bool has_id = table.has(id_roles.at(which));
  Samples side{group.count};
  Labels ids;
  if (has_id) ids = std::move(group.columns[0]);
  if (table.has(subject_roles.at(which))) side.subjects = std::move(group.columns[has_id ? 1 : 0]);
  side.attributes = take_attributes(group, table.side_attributes.at(which), context);
  refuse_empty(side.subjects, "subject", where);
  if (sample_ids) refuse_empty(ids, "sample id", where);
  if (ids.names.size() != side.count && !side.attributes.empty()) {
    // Rows that differed only in a label's spelling are one sample.
    std::vector<const Labels*> columns;
    for (const Labels* labels : {&ids, &side.subjects}) {
      if (!labels->empty()) columns.push_back(labels);
    }
    for (const auto& [name, labels] : side.attributes) columns.push_back(&labels);
    const DistinctRows distinct(columns, side.count);
    if (distinct.firsts.size() != side.count) recode(group.codes, distinct.codes);
    side = side.subset(distinct.firsts);
    ids = ids.subset(distinct.firsts);
  }
  if (has_id && ids.names.size() != side.count) {
    if (sample_ids) refuse_shared_id(ids, side, where);
    ids.names = distinct_ids(Labels::of(qualified_ids(ids, side)), where);
  }
  side.ids = std::move(ids.names.own());
  return std::make_shared<Samples>(std::move(side));
}

Buffer<double> ratings_from(const ColumnGroup& group, const ScoresRequest& request, const Locator& where) {
  const RatingScale scale(request);
  std::vector<double> by_tuple;
  for (std::size_t tuple = 0; tuple < group.count; ++tuple) {
    by_tuple.push_back(scale.score(group.columns[0][tuple], [&] { return where(tuple); }));
  }
  Buffer<double> scores(group.codes.size());
  std::ranges::transform(group.codes, scores.begin(), [&](std::uint32_t tuple) { return by_tuple[tuple]; });
  return scores;
}

/// Takes out FRVT's return codes, which follow the first `count` columns, and fails each comparison whose
/// code is not 0.
void apply_return_codes(std::vector<Buffer<double>>& scores, std::size_t count) {
  const Buffer<double> codes = std::move(scores[count]);
  scores.erase(scores.begin() + static_cast<std::ptrdiff_t>(count));
  for (auto& column : scores) {
    for (std::size_t row = 0; row < codes.size(); ++row)
      column[row] = codes[row] == 0 ? column[row] : undefined;
  }
}

ColumnPlan plan_for(Reading& table, const ScoresRequest& request, Readers readers, RowOptions options,
                    const InputContext& context) {
  const TableUse use{!readers.empty(), options.truth_elsewhere};
  const auto side_group = [&](std::size_t side) {
    return group_of({table.find(id_roles.at(side)), table.find(subject_roles.at(side))},
                    table.side_attributes.at(side));
  };
  ColumnPlan plan{
      {side_group(0), side_group(1), evidence_columns(table, use),
       group_of({options.keep_pair_ids || !table.has_ids() ? table.find(ColumnRole::pair_id) : nullptr})}};
  for (const auto& [name, column] : table.attributes) plan.groups[TableRows::kind].push_back(column);
  const bool bare_ids = table.has_ids() && plan.groups[0].size() + plan.groups[1].size() == 2;
  plan.index_ids = bare_ids && options.index_ids && table.find(ColumnRole::probe_id)->is_text();
  if (bare_ids && options.trials != nullptr && plan.groups[TableRows::kind].empty())
    plan.known_ids = options.trials->index.get();
  if (bare_ids && plan.known_ids == nullptr) plan.likely_ids = context.sample_ids;
  plan.index_ids = plan.index_ids || plan.likely_ids;
  for (const ScoresRequest* reader : readers) {
    if (request.scale.empty())
      plan.numbers.push_back({score_column(table, *reader), 1, FailureMarkers(reader->failure)});
    else
      plan.groups.push_back({score_column(table, *reader)});
  }
  if (const Column* codes = table.find(ColumnRole::return_code))
    plan.numbers.push_back({codes->index, 1, FailureMarkers()});
  if (!request.scale.empty() || !may_hold_decision(table, use)) return plan;
  FailureMarkers lenient(request.failure);
  lenient.any_word = true;
  for (const Column* column : table.scores()) {
    if (std::ranges::count(plan.numbers, column->index, &ColumnPlan::Numbers::first) == 0)
      plan.numbers.push_back({column->index, 1, lenient});
  }
  return plan;
}

void remark_on_reading(const Reading& table, Readers readers, std::size_t rows, Notes& notes) {
  const Sheet& sheet = table.sheet;
  ColumnList scores;
  for (const ScoresRequest* reader : readers) scores.push_back(&table.columns[score_column(table, *reader)]);
  add_once(notes.remarks,
           fmt::format("{} is read as {} with {} rows: {}{}.", shown_file(sheet.file->path()), table.title,
                       with_commas(rows), describe_columns(table, scores),
                       sheet.titles != 0 && sheet.headed
                           ? fmt::format("; its header is on line {}", sheet.locate_header().line)
                           : ""));
}

/// Names the columns that were passed over, or how to mend numbers that are printed oddly.
std::string missing_score_advice(const Reading& table, std::string_view word) {
  std::vector<std::string> choices;
  for (const Column* column : columns_where(table.columns, &Column::is_passed_over))
    choices.push_back(setting("column", column->name));
  if (!choices.empty()) return "name it, as with " + join(choices, " or ");
  return either(
      {printed_form_advice(table.sheet),
       fmt::format("name it with {}; {}", setting("column", "NAME"), suggestion(word, table.sheet.names))});
}

/// The sides are those of `known`, if the ids were looked up there.
void fill_pairs(Pairs& pairs, TableRows& rows, const Reading& table, const Pairs* known,
                InputContext& context) {
  auto& groups = rows.columns.groups;
  if (table.has_ids() && table.has_subjects() && !context.samples) qualify_shared_ids(rows.columns);
  for (const std::size_t side : {TableRows::probe, TableRows::reference}) {
    side_of(pairs, side) = known != nullptr
                               ? (side == 0 ? known->probes : known->references)
                               : side_from(groups[side], table, side, rows.tuple_locator(side), context);
    codes_of(pairs, side) = std::move(groups[side].codes);
    codes_of(pairs, side).resize(rows.columns.rows, 0);
  }
  ColumnGroup& kinds = groups[TableRows::kind];
  pairs.kinds.count = kinds.count;
  pairs.kinds.attributes = take_attributes(kinds, table.attributes, context);
  if (const Labels* raters = pairs.raters())
    refuse_empty(*raters, "rater", rows.tuple_locator(TableRows::kind));
  pairs.kind = std::move(kinds.codes);
  const ColumnGroup& names = groups[TableRows::pair_id];
  pairs.pair_ids.reserve(names.codes.size());
  for (const auto tuple : names.codes) pairs.pair_ids.push_back(names.columns[0][tuple]);
}

}  // namespace

std::size_t score_column(const Reading& table, const ScoresRequest& request) {
  if (!request.column.empty()) return table.sheet.column(request.column, request.where);
  const ColumnList candidates = table.scores();
  if (table.has(ColumnRole::score) || candidates.size() == 1) return candidates[0]->index;
  if (candidates.empty()) {
    const char* word = request.scale.empty() ? "score" : "rating";
    throw InputError(fmt::format("there is no `{}` column", word), table.sheet.locate_header(),
                     missing_score_advice(table, word));
  }
  std::vector<std::string> choices;
  for (const Column* column : candidates) choices.push_back(setting("column", column->name));
  choices.resize(std::min<std::size_t>(choices.size(), 8));
  throw InputError("several columns may hold the scores", table.sheet.locate_header(),
                   "say which, as with " + join(choices, " or "));
}

Listing read_rows(Reading& table, const ScoresRequest& request, Readers readers, RowOptions options,
                  InputContext& context) {
  const Sheet& sheet = table.sheet;
  const bool ratings = !request.scale.empty();
  if (ratings && !table.attributes.contains("rater")) {
    throw InputError("there is no `rater` column", sheet.locate_header(),
                     "add it, or name it, as in `names: {rater: judge}`");
  }
  const ColumnPlan plan = plan_for(table, request, readers, options, context);
  TableRows rows(sheet, plan);
  auto& numbers = rows.columns.numbers;
  const std::size_t scored = ratings ? 0 : readers.size();
  if (table.has(ColumnRole::return_code)) apply_return_codes(numbers, scored);
  Notes left_out;
  const std::size_t file_rows = rows.columns.rows;
  TableTruth truth = weigh_rows(rows, table, request, {!readers.empty(), options.truth_elsewhere}, left_out);
  remark_on_reading(table, readers, file_rows, context);
  for (auto& remark : left_out.remarks) add_once(context.remarks, std::move(remark));

  numbers.resize(scored);
  for (std::size_t i = 0; ratings && i < readers.size(); ++i) {
    const std::size_t group = TableRows::rating + i;
    numbers.push_back(ratings_from(rows.columns.groups[group], *readers[i], rows.tuple_locator(group)));
  }
  Listing listing{.file = sheet.file->path(),
                  .scores = std::move(numbers),
                  .where = rows.row_locator(),
                  .omitted = rows.omitted,
                  .attacks = rows.attacks,
                  .truth = std::move(truth.origin),
                  .tell_apart = telling_apart(table)};
  listing.pairs.kinds.mated = std::move(truth.mated);
  listing.index = rows.columns.index;
  for (const ScoresRequest* reader : readers)
    listing.score_names.push_back(sheet.names[score_column(table, *reader)]);
  fill_pairs(listing.pairs, rows, table, rows.columns.ids_known ? &options.trials->pairs : nullptr, context);
  if (!ratings && has_truth(listing.pairs)) weigh_scores(listing, rows, table);
  return listing;
}

}  // namespace matchbench
