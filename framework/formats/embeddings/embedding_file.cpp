#include "formats/embeddings/embedding_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <ranges>

#include "base/log.hpp"
#include "base/text.hpp"
#include "dataset/dictionary.hpp"
#include "dataset/words.hpp"
#include "formats/containers/array_text.hpp"
#include "formats/context.hpp"
#include "formats/detection/headerless.hpp"
#include "formats/detection/people_columns.hpp"
#include "formats/detection/vocabulary.hpp"
#include "formats/embeddings/vector_columns.hpp"
#include "formats/text/table.hpp"

namespace matchbench {
namespace {

bool has_digit(std::string_view text) { return text.find_first_of("0123456789") != std::string_view::npos; }

/// One label a line, with no name above them.
bool is_bare_list(const FileBytes& file) {
  if (!file.arrays().empty()) return file.arrays().size() == 1 && file.arrays()[0].name.empty();
  const std::string_view start = file.bytes().substr(0, 4096);
  if (start.find_first_of(",;\t|<") != std::string_view::npos) return false;
  const std::string_view first = start.substr(0, start.find_first_of("\r\n"));
  // A header would not come again below.
  const std::string_view body = file.bytes().substr(first.size());
  const bool repeats = body.find(fmt::format("\n{}\n", first)) != std::string_view::npos ||
                       body.find(fmt::format("\n{}\r", first)) != std::string_view::npos;
  // Spaces may part columns, or the words of a name.
  return repeats || (start.find(' ') == std::string_view::npos && (has_digit(first) || is_file_name(first)));
}

/// Each line as one cell, whatever spaces it holds.
std::string as_cells(std::string_view lines) {
  if (lines.find(' ') == std::string_view::npos || lines.starts_with('"')) return std::string(lines);
  std::string cells;
  for (const auto line : std::views::split(lines, '\n')) {
    append_cell(cells, trimmed({line.begin(), line.end()}));
    cells += '\n';
  }
  return cells;
}

/// A few columns with no names, as Kaldi's `utt2spk` has: each cell of the first row has a digit or comes
/// again.
std::optional<Sheet> as_bare_table(const SharedFile& file) {
  constexpr std::size_t widest = 4;
  if (!file->arrays().empty() || file->bytes().starts_with('<')) return std::nullopt;
  const Sheet headed = sheet_with_header(file, [](std::string_view name) { return is_label_name(name); });
  // pandas' header for a nameless list.
  if (headed.names == std::vector<std::string>{"", "0"}) return headerless_sheet(file);
  if (headed.names.size() > widest || headed.titles != 0 || headed.names[0].empty() ||
      std::ranges::any_of(headed.names, is_label_name))
    return std::nullopt;
  if (std::ranges::none_of(profile_columns(headed), &ColumnProfile::is_distinct)) return std::nullopt;
  bool like_the_rest = true;
  for (std::size_t column = 0; column < headed.names.size(); ++column) {
    const std::string& name = headed.names[column];
    const auto repeats = [&](const auto& row) { return column < row.size() && row[column] == name; };
    like_the_rest = like_the_rest && (has_digit(name) || std::ranges::any_of(headed.head, repeats));
  }
  return like_the_rest || header_is_data(headed) ? std::optional(headerless_sheet(file)) : std::nullopt;
}

struct EmbeddingFile {
  SharedFile file;
  Buffer<double> parsed;
  mb::Matrix matrix;
  std::optional<Table> labels;

  EmbeddingFile(const std::string& path, const Location& named_at)
      : file(std::make_shared<const FileBytes>(path, named_at)) {
    SharedFile text;
    if (const auto columns = find_vector_columns(file)) {
      ParsedVectors read = read_vector_columns(*columns);
      parsed = std::move(read.values);
      matrix = {reinterpret_cast<const char*>(parsed.data()),
                read.rows,
                parsed.size() / read.rows,
                false,
                'f',
                sizeof(double)};
      text = label_columns(*columns);
    } else {
      matrix = stored_matrix();
      text = labels_in(file);
    }
    if (matrix.rows == 0 || matrix.columns == 0) throw InputError("the embeddings have no values", {path});
    if (text) labels.emplace(text, std::vector<std::string>());
    if (labels && labels->rows() != matrix.rows) {
      throw InputError(fmt::format("there are {} labels for {} embeddings", with_commas(labels->rows()),
                                   with_commas(matrix.rows)),
                       {path},
                       labels->rows() == matrix.columns ? "transpose the matrix: a row is a sample" : "");
    }
  }

 private:
  mb::Matrix stored_matrix() const {
    if (file->is_array() && !file->arrays()[0].values.flat) return file->arrays()[0].values;
    const auto matrices = matrices_in(*file);
    if (matrices.size() == 1) return matrices[0]->values;
    if (!matrices.empty()) {
      throw InputError("the file holds several matrices", {file->path()},
                       fmt::format("name one after a `#`, as in `{}#{}`", file->path(), matrices[0]->name));
    }
    if (file->arrays().empty())
      throw InputError("no columns of this table hold embeddings", {file->path()},
                       "give each dimension a column of numbers");
    throw InputError(is_numeric(file->arrays()[0]) ? "the array has one dimension"
                                                   : "the element type is text, not numbers",
                     {file->path()}, "save a matrix with one row for each sample");
  }
};

/// The rows of one file, and then those of the next.
class SampleVectors {
 public:
  SampleVectors(std::span<const std::string> paths, const Samples& samples, const Location& named_at) {
    std::size_t rows = 0;
    for (const auto& path : paths) {
      const mb::Matrix& matrix = files_.emplace_back(path, named_at).matrix;
      if (rows != 0 && matrix.columns != table_.dimensions) {
        throw InputError(fmt::format("these embeddings have {} dimensions, and those of {} have {}",
                                     matrix.columns, shown_file(paths[0]), table_.dimensions),
                         {path});
      }
      rows += matrix.rows;
      table_.dimensions = matrix.columns;
      if (matrix.width > (matrix.kind == 'f' ? sizeof(float) : 1)) table_.wide = 1;
    }
    if (!join_by_id(samples)) keep_order(samples, rows);
    check_subjects(samples);
    table_.count = samples.count;
  }

  const mb_vectors& table() const { return table_; }

 private:
  /// A column of all the files, if each has it.
  std::vector<std::string> column(std::string_view name) const {
    std::vector<std::string> texts;
    for (const auto& each : files_) {
      const auto found = each.labels ? column_called(*each.labels, {&name, 1}) : std::nullopt;
      if (!found) return {};
      const Labels labels = each.labels->ids(*found);
      for (std::size_t row = 0; row < each.matrix.rows; ++row) texts.push_back(labels[row]);
    }
    return texts;
  }

  /// False unless both the rows and the samples have ids.
  bool join_by_id(const Samples& samples) {
    if (samples.unnamed) return false;
    std::optional<InputError> fault;
    for (const std::string_view word : sample_id_words()) {
      const auto ids = word.empty() ? std::vector<std::string>() : column(word);
      Dictionary known;
      const auto codes = known.add(ids);
      // Ids that repeat within a file are those of subjects.
      const auto first_rows = std::span(codes).first(std::min(codes.size(), files_[0].matrix.rows));
      if (ids.empty() || first_rows.back() + 1 != first_rows.size()) continue;
      rows_ = known.find(samples.ids);
      if (const auto absent = std::ranges::find(rows_, Dictionary::absent); absent != rows_.end()) {
        if (!fault) {
          fault = InputError(
              fmt::format("sample {} has no embedding", shown(samples.ids[absent - rows_.begin()])),
              {files_[0].file->path()},
              fmt::format("rows are joined on `{}`, such as {}; the sample table must use the same ids", word,
                          shown(ids[0])));
        }
        continue;
      }
      std::vector<std::uint32_t> row_of_code(known.size());
      for (std::size_t row = codes.size(); row-- > 0;) row_of_code[codes[row]] = row;
      for (auto& row : rows_) row = row_of_code[row];
      if (known.size() != samples.count || !std::ranges::is_sorted(rows_)) {
        log(LogLevel::info, fmt::format("{} of the {} embeddings of {} are joined to the samples on `{}`.",
                                        with_commas(samples.count), with_commas(known.size()),
                                        shown_file(files_[0].file->path()), word));
      }
      return true;
    }
    if (fault) throw InputError(*fault);
    return false;
  }

  void keep_order(const Samples& samples, std::size_t rows) {
    const std::vector<std::size_t> expected =
        samples.stacked.tables.size() == files_.size() ? samples.stacked.tables : std::vector{samples.count};
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const std::size_t found = expected.size() == 1 ? rows : files_[i].matrix.rows;
      if (found == expected[i]) continue;
      throw InputError(fmt::format("the embeddings have {} rows for {} samples", with_commas(found),
                                   with_commas(expected[i])),
                       {files_[i].file->path()},
                       files_[i].matrix.columns == expected[i]
                           ? "transpose the matrix: a row is a sample"
                           : "row i must belong to row i of the sample table");
    }
    rows_ = samples.stacked.rows;
    if (expected.size() > 1) return;
    rows_.resize(rows);
    std::iota(rows_.begin(), rows_.end(), 0);
  }

  void check_subjects(const Samples& samples) const {
    const auto word = std::ranges::find_if(subject_words(), [&](auto name) { return !column(name).empty(); });
    if (samples.subjects.empty() || word == subject_words().end()) return;
    const auto subjects = column(*word);
    for (std::size_t sample = 0; sample < samples.count; ++sample) {
      if (subjects[rows_[sample]] == samples.subjects[sample]) continue;
      throw InputError(
          fmt::format("embedding {} has the subject {} here, and {} in the sample table", rows_[sample] + 1,
                      shown(subjects[rows_[sample]]), shown(samples.subjects[sample])),
          {files_[0].file->path()}, "put both in the same order, or give both a column `id`");
    }
  }

  static std::pair<const mb::Matrix&, std::size_t> place(void* context, std::size_t sample) {
    const auto& self = *static_cast<const SampleVectors*>(context);
    std::size_t row = self.rows_[sample];
    auto file = self.files_.begin();
    for (; row >= file->matrix.rows; ++file) row -= file->matrix.rows;
    return {file->matrix, row};
  }

  static void read(void* context, std::size_t sample, double* values) {
    const auto [matrix, row] = place(context, sample);
    if (const auto* stored = matrix.direct<float>()) {
      std::copy_n(stored + row * matrix.columns, matrix.columns, values);
    } else {
      matrix.read(row, 0, matrix.columns, values);
    }
  }

  static const void* in_place(void* context, std::size_t sample) {
    const auto [matrix, row] = place(context, sample);
    const bool wide = static_cast<const SampleVectors*>(context)->table_.wide != 0;
    const bool direct = wide ? matrix.direct<double>() != nullptr : matrix.direct<float>() != nullptr;
    return direct ? matrix.data + row * matrix.columns * matrix.width : nullptr;
  }

  std::deque<EmbeddingFile> files_;
  std::vector<std::uint32_t> rows_;  ///< By sample.
  mb_vectors table_{.size = sizeof(mb_vectors), .context = this, .read = read, .row = in_place};
};

}  // namespace

SharedFile labels_in(const SharedFile& file, std::span<const std::string> kept) {
  const Arrays& arrays = file->arrays();
  if (!arrays.empty() && std::ranges::none_of(arrays, is_vector)) return nullptr;
  if (is_bare_list(*file)) {
    const std::string_view first = file->bytes().substr(0, file->bytes().find_first_of("\r\n"));
    Mapping text;
    text.append(is_file_name(first) ? "path\n" : "subject\n");
    text.append(arrays.empty() ? as_cells(file->bytes()) : std::string(table_text(arrays).bytes()));
    return std::make_shared<const FileBytes>(file->path(), std::move(text));
  }
  if (file->bytes().empty()) {
    throw InputError(
        "the file's arrays differ in length, so they are not the columns of one table", {file->path()},
        fmt::format("name an array after a `#`, as in `{}#{}`, or a word that several names share",
                    file->path(), std::ranges::find_if(arrays, is_vector)->name));
  }
  const auto columns = find_vector_columns(file);
  if (columns && columns->telling()) return label_columns(*columns, kept);
  const auto bare = as_bare_table(file);
  return bare ? label_columns({*bare}) : file;
}

std::shared_ptr<const mb_vectors> open_sample_vectors(std::span<const std::string> paths,
                                                      const Samples& samples, const Location& named_at) {
  const auto vectors = std::make_shared<const SampleVectors>(paths, samples, named_at);
  return {vectors, &vectors->table()};
}

}  // namespace matchbench
