#include "formats/readers/sample_tables.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <numeric>

#include "dataset/listing.hpp"
#include "dataset/subjects.hpp"
#include "formats/context.hpp"
#include "formats/detection/people_columns.hpp"
#include "formats/detection/roles.hpp"
#include "formats/detection/survey.hpp"
#include "formats/embeddings/embedding_file.hpp"
#include "formats/text/table.hpp"

namespace matchbench {
namespace {

using Renames = std::map<std::string, std::string>;

constexpr auto path_words =
    std::to_array<std::string_view>({"path", "filepath", "imagepath", "file", "filename"});

Table open_people_table(const SharedFile& file, const Renames& names, std::vector<std::string> expected) {
  expected.insert(expected.end(), sample_id_words().begin(), sample_id_words().end());
  expected.insert(expected.end(), subject_words().begin(), subject_words().end());
  std::erase(expected, "");
  for (const auto& [ours, theirs] : names) expected.push_back(theirs);
  SharedFile labels = labels_in(file, expected);
  if (!labels) {
    throw InputError(
        "the file holds no labels, so nothing says whose its rows are", {file->path()},
        "name a table or an array with each row's subject: `--samples FILE`, or the key `samples`");
  }
  return {std::move(labels), expected};
}

/// The column that `names` gives for `role`, or else the first with one of the usual names.
std::optional<std::size_t> column_for(const Table& table, const Renames& names, const std::string& role,
                                      std::span<const std::string_view> usual) {
  if (const auto renamed = names.find(role); renamed != names.end()) {
    if (const auto column = table.find(renamed->second)) return column;
  }
  return column_called(table, usual);
}

Attributes read_attributes(const Table& table, const Renames& names, InputContext& context) {
  Attributes attributes;
  const auto offer = [&](const std::string& ours, const std::string& theirs) {
    for (const auto& name : wanted_as(ours, context)) {
      if (attributes.contains(name)) continue;
      attributes[name] = table.ids(table.column(table.find(name) && ours == theirs ? name : theirs));
      context.spellings.unify(name, attributes[name], context.warnings);
    }
  };
  for (const auto& [ours, theirs] : names) {
    if (table.find(theirs)) offer(ours, theirs);
  }
  for (const auto& column : table.columns()) offer(column, column);
  return attributes;
}

SampleFile read_sample_table(const SharedFile& file, const Renames& names, InputContext& context) {
  const Table table = open_people_table(file, names, context.attributes);
  const std::filesystem::path path = file->path();
  SampleFile read{{table.rows()}, [table](std::size_t row) { return table.where(row); }};
  Samples& samples = read.samples;
  // A renamed column that the subject table cannot hold must be here.
  for (const auto& [ours, theirs] : names) {
    if (ours == "id" || ours == "path" || context.request.subjects.empty()) table.column(theirs);
  }
  auto subject = column_for(table, names, "subject", subject_words());
  if (!subject && !context.samples && !context.request.subjects_optional &&
      context.request.subject_from.empty()) {
    subject = label_column(table);
    if (subject) {
      add_once(context.remarks, fmt::format("The subjects of {} are taken from {}.", shown_file(file->path()),
                                            shown(table.columns()[*subject])));
    }
  }
  if (subject) samples.subjects = table.ids(*subject);
  refuse_empty(samples.subjects, "subject", read.where);
  if (const auto id = column_for(table, names, "id", sample_id_words()); id && id != subject) {
    samples.ids = distinct_ids(table.ids(*id), read.where);
  }
  samples.unnamed = samples.ids.empty();
  for (std::size_t row = samples.ids.size(); row < samples.count; ++row) {
    samples.ids.push_back(fmt::format("{}:{}", path.string(), row + 1));
  }
  if (const auto column = column_for(table, names, "path", path_words)) {
    for (std::size_t row = 0; row < samples.count; ++row) {
      const auto cell = table.text(row, *column);
      samples.paths.push_back(cell.empty() ? "" : (path.parent_path() / cell).string());
    }
  }
  samples.attributes = read_attributes(table, names, context);
  return read;
}

}  // namespace

SampleFile read_sample_file(const std::string& path, const Location& named_at, const Renames& names,
                            InputContext& context) {
  const SharedFile file = open_input(path, named_at, context);
  if (file->bytes().substr(0, 4096).find("<biometric-signature") == std::string_view::npos)
    return read_sample_table(file, names, context);
  SampleFile read = read_signature_set(*file);
  read.samples.ids = distinct_ids(Labels::of(read.samples.ids), read.where);
  refuse_empty(read.samples.subjects, "subject", read.where);
  return read;
}

Samples read_subject_table(InputContext& context) {
  const SamplesRequest& request = context.request;
  const Table table = open_people_table(open_input(request.subjects, request.where, context), request.names,
                                        context.attributes);
  const std::size_t column =
      column_for(table, request.names, "subject", subject_words()).value_or(table.find("id").value_or(0));
  const Labels subjects = table.ids(column);
  refuse_empty(subjects, "subject", [&](std::size_t row) { return table.where(row); });
  const Samples rows{table.rows(), {}, {}, read_attributes(table, request.names, context)};
  const DistinctRows distinct({&subjects}, rows.count);
  for (const auto& [name, labels] : rows.attributes) {
    for (std::size_t row = 0; row < rows.count; ++row) {
      const std::size_t first = distinct.firsts[distinct.codes[row]];
      if (labels.codes[row] == labels.codes[first]) continue;
      refuse_two_labels("subject " + shown(subjects[row]), name, labels[first], table.where(first),
                        labels[row], table.where(row));
    }
  }
  Samples people = rows.subset(distinct.firsts);
  people.ids = subjects.names;
  return people;
}

bool names_samples(const std::string& path) {
  const auto file = std::make_shared<const FileBytes>(path);
  // An array's rows go with those of a matrix.
  if (file->bytes().starts_with('<') || labels_in(file) != file || !matrices_in(*file).empty()) return true;
  const Table table = open_people_table(file, {}, {});
  return column_for(table, {}, "id", sample_id_words()) && column_for(table, {}, "subject", subject_words());
}

void refuse_empty(const Labels& labels, std::string_view what, const Locator& where) {
  const auto empty = std::ranges::find(labels.names, "");
  if (empty == labels.names.end()) return;
  const auto row = std::ranges::find(labels.codes, empty - labels.names.begin());
  if (row == labels.codes.end()) return;
  throw InputError(fmt::format("the {} is empty", what), where(row - labels.codes.begin()),
                   "fill it in, or remove the row");
}

std::vector<std::string> distinct_ids(Labels ids, const Locator& where) {
  refuse_empty(ids, "id", where);
  for (std::size_t row = 0; row < ids.codes.size(); ++row) {
    if (ids.codes[row] == row) continue;
    const Location first = where(ids.codes[row]);
    const std::string place =
        first.line == 0 ? "in " + shown(first.file) : fmt::format("on line {}", first.line);
    throw InputError(fmt::format("sample {} is here and also {}", shown(ids[row]), place), where(row),
                     "name each sample once, with an id of its own");
  }
  return std::move(ids.names);
}

void refuse_two_labels(std::string_view owner, std::string_view what, std::string_view first,
                       const Location& first_place, std::string_view second, const Location& second_place) {
  const auto place = [&](const Location& where) {
    const std::string line = where.line == 0 ? "" : fmt::format(" on line {}", where.line);
    return first_place.file == second_place.file ? line
                                                 : fmt::format("{} in {}", line, shown_file(where.file));
  };
  const bool swapped = first_place.file == second_place.file && first_place.line > second_place.line;
  throw InputError(fmt::format("{} has {} {}{} and {}{}", owner, what, shown(first), place(first_place),
                               shown(second), place(second_place)),
                   swapped ? first_place : second_place,
                   "correct one of them, or give different samples different ids");
}

Samples read_samples(InputContext& context) {
  const SamplesRequest& request = context.request;
  SampleFile read = request.pattern.empty()
                        ? read_sample_file(request.table, request.where, request.names, context)
                        : read_sample_pattern(context);
  if (!request.references.empty()) {
    const SampleFile references = read_sample_file(request.references, request.where, request.names, context);
    read = stacked(std::move(read), references, context);
  }
  take_subjects(read.samples, request.subject_from, request.table + request.pattern, context);
  if (read.samples.subjects.empty() && !request.subjects_optional) {
    throw InputError("the samples have no `subject`",
                     request.pattern.empty() ? Location{request.table} : request.where,
                     request.pattern.empty() ? "add that column, or name it, as in `names: {subject: person}`"
                                             : "put `{subject}` in the pattern");
  }
  Joiner(context).add_subject_attributes(read.samples, read.where);
  read.samples.rows.resize(read.samples.count);
  std::iota(read.samples.rows.begin(), read.samples.rows.end(), 0);
  return std::move(read.samples);
}

}  // namespace matchbench
