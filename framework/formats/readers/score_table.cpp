// Tables with a row for each pair.
#include <fmt/core.h>

#include <cmath>

#include "base/results.hpp"
#include "base/text.hpp"
#include "formats/context.hpp"
#include "formats/readers/lists.hpp"

namespace matchbench {
namespace {

/// The order of the groups of columns. The sides come first, so that a side is its own index.
enum RowGroup : std::size_t { probe_group, reference_group, kind_group, pair_id_group, rating_group };

std::vector<std::size_t> group_of(std::initializer_list<std::optional<std::size_t>> columns,
                                  const ColumnsByName& attributes = {}) {
  std::vector<std::size_t> group;
  for (const auto column : columns) {
    if (column) group.push_back(*column);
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

std::size_t score_column(const Recognised& file, const ScoresRequest& request) {
  if (!request.column.empty()) return file.sheet.column(request.column, request.where);
  const auto& candidates = file.roles.scores;
  if (file.roles.certain || candidates.size() == 1) return candidates[0];
  if (candidates.empty()) {
    const char* word = request.scale.empty() ? "score" : "rating";
    throw InputError(fmt::format("there is no `{}` column", word), file.sheet.locate_header(),
                     fmt::format("name it with `column`; {}", suggestion(word, file.sheet.names)));
  }
  std::vector<std::string> names;
  for (const auto column : candidates) names.push_back(file.sheet.names[column]);
  throw InputError("several columns may hold the scores", file.sheet.locate_header(),
                   "say which with `column`; " + suggestion("", names));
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

std::shared_ptr<const Samples> side_from(ColumnGroup& group, const SideRoles& roles, bool sample_ids,
                                         const Sheet& sheet, InputContext& context) {
  const Locator where = [&](std::size_t tuple) { return sheet.locate_row(group.first_row(tuple)); };
  Samples side{group.count};
  Labels ids;
  if (roles.id) ids = std::move(group.columns[0]);
  if (roles.subject) side.subjects = std::move(group.columns[roles.id ? 1 : 0]);
  side.attributes = take_attributes(group, roles.attributes, context);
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
  if (roles.id && ids.names.size() != side.count) {
    if (sample_ids) refuse_shared_id(ids, side, where);
    ids.names = distinct_ids(Labels::of(qualified_ids(ids, side)), where);
  }
  side.ids = std::move(ids.names);
  return std::make_shared<Samples>(std::move(side));
}

PairKinds kinds_from(ColumnGroup& group, const Roles& roles, const Sheet& sheet, InputContext& context) {
  const Locator where = [&](std::size_t tuple) { return sheet.locate_row(group.first_row(tuple)); };
  PairKinds kinds{group.count, {}, take_attributes(group, roles.attributes, context)};
  if (kinds.attributes.contains("rater")) refuse_empty(kinds.attributes["rater"], "rater", where);
  for (std::size_t kind = 0; roles.mated && kind < kinds.count; ++kind) {
    const std::string& text = group.columns[0][kind];
    const auto mated = parse_truth(text);
    if (!mated) {
      throw InputError(
          (text.empty() ? "an empty cell" : shown(text)) + " does not say whether the pair is mated",
          where(kind), "write 1/0, true/false, yes/no, genuine/impostor or target/nontarget");
    }
    kinds.mated.push_back(*mated ? 1 : 0);
  }
  return kinds;
}

Buffer<double> ratings_from(const ColumnGroup& group, const ScoresRequest& request, const Sheet& sheet) {
  const RatingScale scale(request);
  std::vector<double> by_tuple;
  for (std::size_t tuple = 0; tuple < group.count; ++tuple) {
    by_tuple.push_back(
        scale.score(group.columns[0][tuple], [&] { return sheet.locate_row(group.first_row(tuple)); }));
  }
  Buffer<double> scores(group.codes.size());
  std::ranges::transform(group.codes, scores.begin(), [&](std::uint32_t tuple) { return by_tuple[tuple]; });
  return scores;
}

/// Takes FRVT's return codes off the end of `scores`, and fails each comparison whose code is not 0.
void apply_return_codes(std::vector<Buffer<double>>& scores) {
  const Buffer<double> codes = std::move(scores.back());
  scores.pop_back();
  for (auto& column : scores) {
    for (std::size_t row = 0; row < codes.size(); ++row)
      column[row] = codes[row] == 0 ? column[row] : undefined;
  }
}

void remark_on_layout(const Recognised& file, const ColumnPlan& plan, std::size_t rows,
                      InputContext& context) {
  const Sheet& sheet = file.sheet;
  std::string text = fmt::format("{} is read as {} with {} rows", shown_file(sheet.file->path()), file.title,
                                 with_commas(rows));
  if (const auto roles = describe_roles(sheet, file.roles); !roles.empty()) text += ": " + roles;
  if (sheet.headed && plan.numbers.size() == 1)
    text += ", scores from " + shown(sheet.names[plan.numbers[0].first]);
  if (sheet.titles != 0 && sheet.headed)
    text += fmt::format("; its header is on line {}", sheet.locate_header().line);
  add_once(context.remarks, text + '.');
}

}  // namespace

Listing read_rows(const Recognised& file, Readers readers, bool keep_pair_ids, InputContext& context) {
  const auto& [probe, reference] = file.roles.sides;
  const Roles& roles = file.roles;
  const Sheet& sheet = file.sheet;
  const bool ratings = !readers.empty() && !readers[0]->scale.empty();
  if (ratings && !roles.attributes.contains("rater")) {
    throw InputError("there is no `rater` column", sheet.locate_header(),
                     "add it, or name it, as in `names: {rater: judge}`");
  }
  const bool sample_ids = probe.id && reference.id;
  ColumnPlan plan{{group_of({probe.id, probe.subject}, probe.attributes),
                   group_of({reference.id, reference.subject}, reference.attributes),
                   group_of({roles.mated}, roles.attributes),
                   group_of({keep_pair_ids || !sample_ids ? roles.pair_id : std::nullopt})}};
  for (const ScoresRequest* reader : readers) {
    if (ratings)
      plan.groups.push_back({score_column(file, *reader)});
    else
      plan.numbers.push_back({score_column(file, *reader), 1, FailureMarkers(reader->failure)});
  }
  if (roles.status) plan.numbers.push_back({*roles.status, 1, FailureMarkers()});
  Columns columns = read_columns(sheet, plan);
  remark_on_layout(file, plan, columns.rows, context);

  Listing listing{.file = sheet.file->path(),
                  .scores = std::move(columns.numbers),
                  .where = [sheet](std::size_t row) { return sheet.locate_row(row); }};
  if (roles.status) apply_return_codes(listing.scores);
  for (std::size_t i = 0; ratings && i < readers.size(); ++i)
    listing.scores.push_back(ratings_from(columns.groups[rating_group + i], *readers[i], sheet));
  Pairs& pairs = listing.pairs;
  for (const std::size_t side : {probe_group, reference_group}) {
    side_of(pairs, side) = side_from(columns.groups[side], roles.sides.at(side), sample_ids, sheet, context);
    codes_of(pairs, side) = std::move(columns.groups[side].codes);
    codes_of(pairs, side).resize(columns.rows, 0);
  }
  pairs.kinds = kinds_from(columns.groups[kind_group], roles, sheet, context);
  pairs.kind = std::move(columns.groups[kind_group].codes);
  const ColumnGroup& names = columns.groups[pair_id_group];
  pairs.pair_ids.reserve(names.codes.size());
  for (const auto tuple : names.codes) pairs.pair_ids.push_back(names.columns[0][tuple]);
  return listing;
}

}  // namespace matchbench
