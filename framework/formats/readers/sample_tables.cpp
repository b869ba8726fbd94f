#include "formats/readers/sample_tables.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <numeric>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "dataset/listing.hpp"
#include "dataset/subjects/identity.hpp"
#include "dataset/subjects/subjects.hpp"
#include "formats/context.hpp"
#include "formats/detection/people_columns.hpp"
#include "formats/detection/vocabulary.hpp"
#include "formats/embeddings/embedding_file.hpp"
#include "formats/embeddings/vector_columns.hpp"
#include "formats/first_look.hpp"
#include "formats/text/table.hpp"

namespace matchbench {
namespace {

using Renames = std::map<std::string, std::string>;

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

std::optional<std::size_t> renamed_column(const Table& table, const Renames& names, const std::string& role) {
  const auto renamed = names.find(role);
  return renamed == names.end() ? std::nullopt : table.find(renamed->second);
}

/// The column that `names` gives for `role`, or else the one with the most usual name.
std::optional<std::size_t> column_for(const Table& table, const Renames& names, const std::string& role,
                                      NameRank usual) {
  const auto renamed = renamed_column(table, names, role);
  return renamed ? renamed : column_called(table, usual);
}

/// Marks the attacks among the samples, unless the experiment sees to their column itself.
void mark_attacks(const Table& table, Attributes& attributes, InputContext& context) {
  for (std::size_t column = 0; column < table.columns().size(); ++column) {
    const std::string& name = table.columns()[column];
    const bool flag = is_bona_fide_name(name);
    if ((!flag && !is_attack_name(name)) || !wanted_as(name, context).empty()) continue;
    const Labels marks = labels_of(table.rows(), [&](std::size_t row) {
      const auto cell = table.text(row, column);
      return std::string_view((flag ? parse_truth(cell) != false : means_no_attack(cell)) ? "yes" : "no");
    });
    if (marks.names.size() < 2) continue;
    attributes[bona_fide_attribute] = marks;
    const auto attack = marks.names[0] == "no" ? 0U : 1U;
    add_once(
        context.remarks,
        fmt::format("Left out by {} in {}: {} samples that are attacks, with all their pairs.", shown(name),
                    shown_file(table.header().file), with_commas(std::ranges::count(marks.codes, attack))));
    return;
  }
}

bool holds_instances(const Table& table, std::size_t column, const std::string& name) {
  constexpr std::size_t most_instances = 20;
  std::vector<std::string> values;
  for (std::size_t row = 0; row < table.rows() && values.size() <= most_instances; ++row) {
    const std::string_view cell = table.text(row, column);
    if (std::ranges::count(values, cell) == 0) values.emplace_back(cell);
  }
  return values.size() <= most_instances && names_instances(name, values);
}

Attributes read_attributes(const Table& table, const Renames& names, InputContext& context) {
  Attributes attributes;
  const auto offer = [&](const std::string& ours, const std::string& theirs, std::size_t column) {
    for (const auto& name : wanted_as(ours, context, holds_instances(table, column, ours))) {
      if (attributes.contains(name)) continue;
      attributes[name] = table.ids(table.column(table.find(name) && ours == theirs ? name : theirs));
      context.spellings.unify(name, attributes[name], context.warnings);
    }
  };
  for (const auto& [ours, theirs] : names) {
    if (const auto column = table.find(theirs)) offer(ours, theirs, *column);
  }
  for (std::size_t column = 0; column < table.columns().size(); ++column)
    offer(table.columns()[column], table.columns()[column], column);
  return attributes;
}

std::optional<std::size_t> guessed_subjects(const Table& table, Notes& notes) {
  const auto column = label_column(table);
  if (column) {
    add_once(notes.remarks, fmt::format("The subjects of {} are taken from {}.",
                                        shown_file(table.header().file), shown(table.columns()[*column])));
  }
  return column;
}

std::vector<std::string> paths_in(const Table& table, std::size_t column,
                                  const std::filesystem::path& folder) {
  std::vector<std::string> paths;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto cell = table.text(row, column);
    paths.push_back(cell.empty() ? "" : (folder / cell).string());
  }
  return paths;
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
  auto subject = column_for(table, names, "subject", as_subject);
  const bool needed = !context.request.subjects_optional || file->path() != context.request.table ||
                      !matrices_in(*file).empty();
  if (!subject && needed && !context.samples && context.request.subject_from.empty())
    subject = guessed_subjects(table, context);
  if (!subject && needed) read.subject_advice = subject_advice(table);
  auto id = column_for(table, names, "id", as_sample_id);
  // The subjects can then come only from the ids.
  if (!id && !subject) id = column_of_files(table);
  const auto numbering = id && id != subject ? std::make_shared<Dictionary>() : nullptr;
  Labels ids;
  for_each_index(2, [&](std::size_t task) {
    if (task == 0 && numbering) {
      numbering->reserve(table.rows());
      ids = table.texts(*id, *numbering);
    } else if (task == 1) {
      if (subject) samples.subjects = table.ids(*subject);
      refuse_empty(samples.subjects, "subject", read.where);
      samples.attributes = read_attributes(table, names, context);
    }
  });
  check_encoding(ids, read.where);
  samples.ids = distinct_ids(std::move(ids), read.where);
  read.ids = numbering;
  samples.unnamed = samples.ids.empty();
  for (std::size_t row = samples.ids.size(); row < samples.count; ++row) {
    samples.ids.push_back(fmt::format("{}:{}", path.string(), row + 1));
  }
  if (const auto column = column_for(table, names, "path", as_path))
    samples.paths = paths_in(table, *column, path.parent_path());
  mark_attacks(table, samples.attributes, context);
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

SubjectTable read_subject_table(const Labels& wanted, InputContext& context) {
  const SamplesRequest& request = context.request;
  const Table table = open_people_table(open_input(request.subjects, request.where, context), request.names,
                                        context.attributes);
  const bool renamed = request.names.contains("subject") && request.table.empty();
  const auto stated =
      renamed ? table.column(request.names.at("subject")) : renamed_column(table, request.names, "subject");
  const std::size_t column = stated ? *stated : key_column(table, wanted.names);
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
  const std::string& name = table.columns()[column];
  return {std::move(people), name.empty() ? fmt::format("column {}", column + 1) : shown(name)};
}

bool names_samples(const std::string& path) {
  const auto file = std::make_shared<const FileBytes>(path);
  // An array's rows go with those of a matrix.
  if (file->bytes().starts_with('<') || labels_in(file) != file || !matrices_in(*file).empty()) return true;
  const Table table = open_people_table(file, {}, {});
  const auto id = column_called(table, as_sample_id);
  // A plain `id` may be a subject's.
  return id && (column_called(table, as_subject) || name_key(table.columns()[*id]) != "id");
}

std::string people_table_advice(InputContext& context) {
  const SamplesRequest& request = context.request;
  const std::string& path = request.table.empty() ? request.subjects : request.table;
  if (path.empty()) return "";
  const Table table = open_people_table(open_input(path, request.where, context), request.names, {});
  if (!request.table.empty()) return subject_advice(table);
  // What was taken for a table of subjects may be one of samples.
  const auto id = column_called(table, as_sample_id);
  return id ? subject_advice(table, {{"id", table.columns()[*id]}}) : "";
}

Samples read_samples(InputContext& context) {
  const SamplesRequest& request = context.request;
  SampleFile read = request.pattern.empty()
                        ? read_sample_file(request.table, request.where, request.names, context)
                        : read_sample_pattern(context);
  if (!request.references.empty()) {
    const SampleFile references = read_sample_file(request.references, request.where, request.names, context);
    read = stacked(std::move(read), references, context);
  } else {
    context.sample_ids = read.ids;
  }
  take_subjects(read.samples, request.subject_from, request.table + request.pattern, context);
  if (read.samples.subjects.empty() && !request.subjects_optional) {
    throw InputError("the samples have no `subject`",
                     request.pattern.empty() ? Location{request.table} : request.where,
                     request.pattern.empty()
                         ? either({read.samples.unnamed ? "" : pattern_advice(read.samples.ids),
                                   read.subject_advice.empty()
                                       ? "add that column, or give a table that has it (`--samples FILE`)"
                                       : read.subject_advice})
                         : "put `{subject}` in the pattern");
  }
  Joiner(context).add_subject_attributes(read.samples, read.where);
  read.samples.rows.resize(read.samples.count);
  std::iota(read.samples.rows.begin(), read.samples.rows.end(), 0);
  return std::move(read.samples);
}

}  // namespace matchbench
