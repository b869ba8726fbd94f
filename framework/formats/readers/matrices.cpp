#include "formats/readers/matrices.hpp"

#include <fmt/core.h>

#include <atomic>
#include <filesystem>
#include <limits>
#include <numeric>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "dataset/subjects/subjects.hpp"
#include "formats/context.hpp"
#include "formats/limits.hpp"
#include "formats/readers/lists.hpp"
#include "formats/readers/matrix_labels.hpp"

namespace matchbench {
namespace {

constexpr unsigned char mask_mated = 0xFF;
constexpr unsigned char mask_non_mated = 0x7F;

std::shared_ptr<const Samples> numbered_samples(std::string_view word, std::size_t count) {
  Samples samples{count};
  for (std::size_t row = 1; row <= count; ++row) samples.ids.push_back(fmt::format("{} {}", word, row));
  return std::make_shared<Samples>(std::move(samples));
}

/// A signature set that a matrix's header names, if it is there.
std::string signature_set_beside(const std::string& matrix, const std::string& name) {
  const std::filesystem::path folder = std::filesystem::path(matrix).parent_path();
  for (const auto& path : {folder / name, folder / std::filesystem::path(name).filename()}) {
    std::error_code error;
    if (path.extension() == ".xml" && std::filesystem::is_regular_file(path, error)) return path.string();
  }
  return {};
}

const unsigned char* mask_for(const mb::Matrix& scores, const FileBytes& file) {
  const mb::Matrix mask = openbr_in(file).matrix;
  if (mask.width != 1) throw InputError("this is a matrix of scores, where a mask is needed", {file.path()});
  if (mask.rows != scores.rows || mask.columns != scores.columns) {
    throw InputError(fmt::format("the mask is {} x {}, but the scores are {} x {}", mask.rows, mask.columns,
                                 scores.rows, scores.columns),
                     {file.path()});
  }
  const std::span marks(reinterpret_cast<const unsigned char*>(mask.data), mask.rows * mask.columns);
  const auto is_odd = [](unsigned char mark) {
    return mark != mask_non_mated && mark != 0 && mark != mask_mated;
  };
  std::atomic<bool> any_odd = false;
  for_each_range(marks.size(), [&](std::size_t begin, std::size_t end) {
    if (std::ranges::any_of(marks.subspan(begin, end - begin), is_odd)) any_odd = true;
  });
  if (any_odd) {
    throw InputError(fmt::format("the mask holds {:#x}, which is none of 0xff, 0x7f and 0",
                                 *std::ranges::find_if(marks, is_odd)),
                     {file.path()});
  }
  return marks.data();
}

/// A spreadsheet's last row or column of sums would count as one more subject.
void refuse_total(const Labels& labels, const Locator& where) {
  constexpr auto words =
      std::to_array<std::string_view>({"total", "totals", "grandtotal", "sum", "mean", "average"});
  const std::size_t last = labels.codes.size() - 1;
  if (!among(name_key(labels[last]), words)) return;
  throw InputError(shown(labels[last]) + " seems to sum up the matrix rather than to label scores",
                   where(last), "remove that row or column");
}

}  // namespace

Listing listing_of(const Grid& grid, const FileBytes* mask) {
  const mb::Matrix& matrix = grid.scores->matrix();
  const unsigned char* marks = mask == nullptr ? nullptr : mask_for(matrix, *mask);
  if (matrix.rows * matrix.columns > most_rows) {
    throw InputError(fmt::format("the matrix must be read as a list, but has more than the limit of {} cells",
                                 with_commas(most_rows)),
                     {grid.file},
                     "drop the mask, and give rows and columns either all their samples in common or none");
  }
  Listing listing{.file = grid.file,
                  .pairs = *grid.pairs,
                  .scores = {Buffer<double>(matrix.rows * matrix.columns)},
                  .where = [file = grid.file](std::size_t) { return Location{file}; }};
  Pairs& pairs = listing.pairs;
  pairs.listed = true;
  if (marks != nullptr) pairs.kinds = {2, {0, 1}};
  const std::size_t count = listing.scores[0].size();
  pairs.probe.resize(count);
  pairs.reference.resize(count);
  pairs.kind.resize(marks != nullptr ? count : 0);
  for_each_index(matrix.rows, [&](std::size_t row) {
    const std::size_t first = row * matrix.columns;
    grid.scores->read_row(row, 0, std::span(listing.scores[0]).subspan(first, matrix.columns));
    std::fill_n(&pairs.probe[first], matrix.columns, row);
    std::iota(&pairs.reference[first], &pairs.reference[first] + matrix.columns, 0U);
    for (std::size_t i = first; marks != nullptr && i < first + matrix.columns; ++i)
      pairs.kind[i] = marks[i] == mask_mated ? 1 : 0;
  });
  std::vector<bool> ignored(count);
  if (marks != nullptr) {
    const std::string_view cells(reinterpret_cast<const char*>(marks), count);
    if (cells.find('\0') == std::string_view::npos) return listing;
    for (std::size_t i = 0; i < count; ++i) ignored[i] = marks[i] == 0;
  }
  for (std::size_t column = 0; marks == nullptr && column < grid.twins.size(); ++column) {
    if (grid.twins[column] < matrix.rows) ignored[grid.twins[column] * matrix.columns + column] = true;
  }
  listing.drop(ignored);
  return listing;
}

Grid GridReader::read(const Reading& file, const ScoresRequest& request) {
  const SharedFile& bytes = file.sheet.file;
  if (request.probes.empty() != request.references.empty()) {
    throw InputError("`probes` and `references` go together", request.where,
                     "name both, even if they are one file");
  }
  if (file.shape == Reading::openbr) return read_openbr(bytes, request);
  if (!request.truth.empty() || !request.column.empty()) {
    throw InputError(
        fmt::format("{} is a matrix, which takes no `truth` or `column`", shown_file(request.file)),
        request.where, "its truth comes from the subjects of its rows and columns");
  }
  if (file.shape == Reading::matrix) return read_text(file.sheet, request);
  return in_table_order(request, scores_in(bytes, npy_in(*bytes), FailureMarkers(request.failure)));
}

GridReader::Side GridReader::table(const std::string& path, const ScoresRequest& request) {
  const auto [entry, added] = tables_.try_emplace({path, request.names});
  if (!added) return entry->second;
  SampleFile read = read_sample_file(path, request.where, request.names, context_);
  take_subjects(read.samples, request.subject_from, path, context_);
  joiner_.complete(read.samples, Joiner::Ids::optional, read.where);
  return entry->second = {std::make_shared<Samples>(std::move(read.samples)), std::move(read.where)};
}

GridReader::Side GridReader::labelled(const Labels& labels, bool are_samples, const std::string& path,
                                      const ScoresRequest& request, const Locator& where) {
  refuse_empty(labels, "label", where);
  check_encoding(labels, where);
  refuse_total(labels, where);
  Samples side{labels.codes.size()};
  if (are_samples)
    side.ids = distinct_ids(labels, where);
  else
    side.subjects = labels;
  take_subjects(side, request.subject_from, request.file, context_);
  if (path.empty()) {
    joiner_.complete(side, Joiner::Ids::exact, where);
  } else {
    InputContext own{.request = {.table = path}, .samples = table(path, request).samples};
    Joiner(own).complete(side, Joiner::Ids::exact, where);
    for (auto& warning : own.warnings) add_once(context_.warnings, std::move(warning));
  }
  return {std::make_shared<Samples>(std::move(side)), where};
}

Grid GridReader::read_text(Sheet sheet, const ScoresRequest& request) {
  const FailureMarkers failure(request.failure);
  if (sheet.head.empty())
    throw InputError("there are no comparisons below the header", sheet.locate_header());
  if (!request.probes.empty() && sheet.head[0].size() == table(request.references, request).samples->count) {
    const Sheet bare = sheet_without_header(sheet.file, sheet.delimiter);
    Columns columns = read_columns(bare, {{}, {{0, bare.names.size(), failure}}});
    return in_table_order(request,
                          std::make_shared<MatrixScores>(std::move(columns.numbers[0]), columns.rows));
  }
  // R leaves out the corner, and so does any table with spaces between its fields.
  const auto longer = [&](const auto& row) { return row.size() == sheet.widest + 1; };
  const auto ends_empty = [](const auto& row) { return row.back().empty(); };
  if (!sheet.names[0].empty() && std::ranges::all_of(sheet.head, longer) &&
      !std::ranges::all_of(sheet.head, ends_empty)) {
    sheet.names.emplace(sheet.names.begin());
    ++sheet.widest;
  }
  if (sheet.names.size() < 2) throw InputError("the matrix has no columns of scores", sheet.locate_header());
  // A column with no label would be passed over in silence.
  sheet.widest = sheet.names.size();
  const MatrixColumns layout = matrix_columns(sheet);
  Columns columns = read_columns(sheet, {{{layout.labels}}, {{layout.first, layout.count, failure}}});
  const ColumnGroup& group = columns.groups[0];
  const Labels rows = group.columns[0].subset(group.codes);
  std::vector<std::string> header = sheet.names;
  const auto tops = std::span(header).subspan(layout.first, layout.count);
  std::vector<std::string> all = rows.names;
  all.insert(all.end(), tops.begin(), tops.end());
  InputContext own{.samples =
                       request.probes.empty() ? context_.samples : table(request.probes, request).samples};
  const bool samples = request.labels.empty()
                           ? !request.subject_from.empty() || Joiner(own).are_sample_ids(all)
                           : request.labels == "samples";
  if (!samples) {
    refuse_stray_column(tops, rows, sheet);
    spell_as_rows(tops, rows, sheet, context_);
  }
  const Labels across = Labels::of(tops);
  const Side probes = labelled(rows, samples, request.probes, request,
                               [sheet](std::size_t row) { return sheet.locate_row(row); });
  const Side references = labelled(across, samples, request.references, request,
                                   [sheet](std::size_t) { return sheet.locate_header(); });
  if (!samples && std::ranges::count(Dictionary(rows.names).find(across.names), Dictionary::absent) ==
                      std::ssize(across.names)) {
    throw InputError(
        "read as a matrix, no row's label is also a column's, so no pair is mated", sheet.locate_header(),
        either({pattern_advice(all), "if the labels name samples, give a sample table (`--samples FILE`)",
                "if each row is an embedding, say so (`--embeddings`)",
                "if this is a table of pairs, name its columns, each as with " +
                    setting("names", "probe_id", "COLUMN")}));
  }
  add_once(context_.remarks,
           fmt::format("{} is read as a matrix of {} probes (rows) by {} references, labelled by {}.",
                       shown_file(request.file), with_commas(columns.rows), with_commas(across.codes.size()),
                       samples ? "sample" : "subject"));
  return assemble(request, std::make_shared<MatrixScores>(std::move(columns.numbers[0]), columns.rows),
                  probes, references);
}

Grid GridReader::read_openbr(const SharedFile& file, ScoresRequest request) {
  const OpenBrMatrix stored = openbr_in(*file);
  if (stored.matrix.width == 1)
    throw InputError("this is a mask, not a matrix of scores", {request.file},
                     "name it as the `truth` of its matrix");
  FailureMarkers failure(request.failure);
  // OpenBR negates the scores of a distance matrix when it reads one.
  failure.numbers.push_back(std::numeric_limits<float>::lowest());
  if (stored.distance) failure.numbers.push_back(std::numeric_limits<float>::max());
  auto scores = scores_in(file, stored.matrix, failure);
  if (request.probes.empty()) {
    request.probes = signature_set_beside(request.file, stored.queries);
    request.references = signature_set_beside(request.file, stored.targets);
    if (request.probes.empty() || request.references.empty()) request.probes = request.references = "";
  }
  Grid grid{request.file,
            std::make_shared<const Pairs>(Pairs{numbered_samples("query", stored.matrix.rows),
                                                numbered_samples("target", stored.matrix.columns)}),
            {},
            scores};
  if (!request.probes.empty() || request.truth.empty())
    grid = in_table_order(request, scores, ", or the mask as `truth` (`--truth FILE`)");
  if (stored.distance) grid.distance = true;
  return grid;
}

Grid GridReader::in_table_order(const ScoresRequest& request, std::shared_ptr<MatrixScores> scores,
                                std::string_view other_remedy) {
  const std::string& file = request.file;
  if (request.probes.empty() && !context_.samples) {
    throw InputError("the matrix has no labels, so nothing says whose its rows are", {file},
                     "for embeddings, or one set against itself, give each row's subject in `samples` "
                     "(`--samples FILE`); for other scores, give `probes` and `references` "
                     "(`--probes FILE --references FILE`)" +
                         std::string(other_remedy));
  }
  Side all{context_.samples, [path = context_.request.table](std::size_t) { return Location{path}; }};
  if (request.probes.empty() && !request.subject_from.empty()) {
    Samples samples = *all.samples;
    take_subjects(samples, request.subject_from, context_.request.table, context_);
    all.samples = std::make_shared<Samples>(std::move(samples));
  }
  const Side probes = request.probes.empty() ? all : table(request.probes, request);
  const Side references = request.probes.empty() ? all : table(request.references, request);
  const mb::Matrix& matrix = scores->matrix();
  if (matrix.rows != probes.samples->count || matrix.columns != references.samples->count) {
    const bool turned = matrix.columns == probes.samples->count && matrix.rows == references.samples->count;
    throw InputError(
        fmt::format("the matrix has {} rows and {} columns, for {} probes and {} references", matrix.rows,
                    matrix.columns, probes.samples->count, references.samples->count),
        {file},
        turned ? "rows are probes: swap `probes` and `references`, or transpose it"
               : "the tables must list the samples in the matrix's order; embeddings need `matcher: "
                 "embeddings`");
  }
  Grid grid = assemble(request, std::move(scores), probes, references);
  grid.by_position = true;
  return grid;
}

Grid GridReader::assemble(const ScoresRequest& request, std::shared_ptr<MatrixScores> scores,
                          const Side& probes, const Side& references) {
  const std::string& file = request.file;
  Pairs pairs{probes.samples, references.samples};
  if (!pairs.has_subjects()) {
    throw InputError(
        "the matrix's samples have no subjects", {file},
        either({pattern_advice(probes.samples->ids), "give a sample table with columns `id` and `subject`"}));
  }
  if (request.labels == "per_side") name_sides_apart(pairs);
  const auto known =
      std::ranges::find_if(assembled_, [&](const Grid& grid) { return same_pairs(*grid.pairs, pairs); });
  if (known != assembled_.end()) return {file, known->pairs, known->twins, std::move(scores)};
  warn_of_subjects_alike(pairs, file, context_);
  return assembled_.emplace_back(
      Grid{file, std::make_shared<const Pairs>(pairs),
           twins_of(*pairs.probes, probes.where, *pairs.references, references.where), std::move(scores)});
}

}  // namespace matchbench
