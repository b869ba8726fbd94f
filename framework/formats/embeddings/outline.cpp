#include "formats/embeddings/outline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <set>

#include "dataset/words.hpp"
#include "formats/containers/array_text.hpp"
#include "formats/detection/people_columns.hpp"
#include "formats/detection/reading.hpp"
#include "formats/embeddings/embedding_file.hpp"
#include "formats/first_look.hpp"
#include "formats/text/rewriting.hpp"
#include "formats/text/table.hpp"

namespace matchbench {
namespace {

/// Where each row's own cell, the one of its own sample or subject, stands among the row's other numbers.
class OwnCells {
 public:
  void add(std::span<const double> row, std::size_t own) {
    const auto below = std::ranges::count_if(row, [&](double value) { return value < row[own]; });
    rank_sum_ += static_cast<double>(below) / static_cast<double>(row.size() - 1);
    ++count_;
    if (!std::isnan(row[own])) values_.insert(row[own]);
  }

  /// In scores they stand out, at the top or the bottom, or else hold a placeholder.
  void refuse_if_ordinary(const FileBytes& file) const {
    if (values_.size() < VectorColumns::fewest_telling || std::abs(rank_sum_ / count_ - 0.5) > 0.2) return;
    throw InputError(
        "the file has the shape of a matrix of scores, but a row's score against its own subject is like any "
        "other, as in embeddings",
        {file.path()},
        fmt::format("pass `--embeddings` if each row is an embedding, or `--format {}` if they are scores",
                    file.is_array() ? "npy" : "matrix"));
  }

 private:
  double rank_sum_ = 0, count_ = 0;
  std::set<double> values_;
};

/// One set against itself is close to symmetric, whatever its diagonal holds.
bool is_symmetric(const mb::Matrix& matrix, std::size_t rows) {
  double mirrored = 0;
  double apart = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 1; column < row; ++column) {
      mirrored += std::abs(matrix.at(row, column) - matrix.at(column, row));
      apart += std::abs(matrix.at(row, column) - matrix.at(column - 1, row));
    }
  }
  return !(mirrored > apart / 2);
}

bool array_holds_embeddings(const Outline& outline, const std::string& samples) {
  if (!outline.file->is_array()) return true;
  if (samples.empty()) return false;
  if (outline.rows != outline.columns) return outline.rows == samples_in(samples);
  const std::size_t rows = std::min<std::size_t>(outline.rows, 64);
  if (is_symmetric(*outline.matrix, rows)) return false;
  OwnCells own;
  std::vector<double> values(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    outline.matrix->read(row, 0, rows, values.data());
    own.add(values, row);
  }
  own.refuse_if_ordinary(*outline.file);
  return false;
}

bool is_table_of_pairs(const SharedFile& file) try {
  InputContext context;
  const Reading table = detect_reading(file, {.file = file->path()}, {}, context);
  return table.has_ids() || table.has_subjects() || table.has(ColumnRole::pair_id) ||
         table.has(ColumnRole::score) ||
         (table.has(ColumnRole::truth) && table.truths()[0]->standing != Standing::unnamed);
} catch (const InputError&) {
  return false;
}

bool has_cell(const std::string& path, std::string_view text) {
  const SharedFile file = labels_in(std::make_shared<const FileBytes>(path));
  if (!file || file->bytes().starts_with('<')) return true;
  const Table table(file, {});
  for (std::size_t i = 0; i < table.rows() * table.columns().size(); ++i) {
    if (table.text(i / table.columns().size(), i % table.columns().size()) == text) return true;
  }
  return false;
}

bool table_holds_embeddings(const Outline& outline, const std::string& samples) {
  const VectorColumns& table = *outline.table;
  const Sheet& sheet = table.sheet;
  if (table.count == 1) return true;
  const bool labelled = table.count < sheet.names.size();
  if (!sheet.headed)
    return samples.empty() ? labelled : table.first > 0 || samples_in(samples) != table.count;
  if (is_table_of_pairs(outline.file)) return false;
  // A matrix's columns are labelled as its rows are, or by the ids of the sample table.
  const auto labels = std::span(sheet.names).subspan(table.first, table.count);
  OwnCells own;
  bool labels_meet = false;
  for (const auto& row : sheet.head) {
    const auto is_own = [&](const std::string& label) {
      const auto meets = [&](const std::string& cell) {
        return folded(label) == folded(cell) || label == 'X' + cell;
      };
      // A first column with no name only numbers the rows, if another follows.
      const std::size_t first = sheet.names[0].empty() && table.first > 1 ? 1 : 0;
      return std::any_of(row.begin() + first, row.begin() + table.first, meets) ||
             std::any_of(row.begin() + table.first + table.count, row.end(), meets);
    };
    const auto found = std::ranges::find_if(labels, is_own);
    if (found == labels.end()) continue;
    labels_meet = true;
    std::vector<double> values;
    for (const auto& cell : std::span(row).subspan(table.first, table.count))
      values.push_back(read_number(cell, sheet.mark).value);
    own.add(values, found - labels.begin());
  }
  own.refuse_if_ordinary(*outline.file);
  if (labels_meet) return false;
  return samples.empty() ? labelled : !has_cell(samples, labels.back()) || !has_cell(samples, labels.front());
}

}  // namespace

Outline outline_of(const std::string& path) {
  Outline outline{std::make_shared<const FileBytes>(path, Location(), true)};
  if (const auto matrices = matrices_in(*outline.file); !matrices.empty()) {
    outline.matrix = matrices[0]->values;
    outline.rows = outline.matrix->rows;
    outline.columns = outline.matrix->columns;
  } else if (!is_openbr(outline.file->bytes())) {
    outline.table = find_vector_columns(outline.file);
    if (outline.table) outline.columns = outline.table->count;
  }
  return outline;
}

bool holds_embeddings(const Outline& outline, const std::string& samples) {
  if (!outline.may_be_embeddings()) return false;
  return outline.matrix ? array_holds_embeddings(outline, samples) : table_holds_embeddings(outline, samples);
}

void refuse_embeddings_of_pairs(const FileBytes& file) {
  std::string names;
  std::size_t rows = 0;
  const auto matrices = matrices_in(file);
  for (const Array* matrix : matrices) {
    names += ' ' + in_shell(matrix->name);
    rows += matrix->values.rows;
  }
  const auto truth = std::ranges::find_if(file.arrays(), [&](const Array& array) {
    if (!is_vector(array) || 2 * length_of(array) != rows || !mentions_truth(array.name)) return false;
    return std::ranges::all_of(std::views::iota(std::size_t{0}, length_of(array)),
                               [&](std::size_t i) { return is_truth(item_text(array, i)); });
  });
  if (matrices.size() > 2 || truth == file.arrays().end()) return;
  const std::string cosines =
      "python3 -c 'import sys, numpy as n; *e, y = map(n.load(sys.stdin.buffer).get, sys.argv[1:]); "
      "a, b = (x / n.linalg.norm(x, axis=1)[:, None] for x in (e if e[1:] else (e[0][::2], e[0][1::2]))); "
      R"(n.savetxt(sys.stdout, n.c_[y, (a * b).sum(1)], "%d,%.9g", header="mated,cosine", comments="")')";
  throw InputError(
      fmt::format("the file holds two embeddings for each pair in {}, and no subjects", shown(truth->name)),
      {file.path()},
      file.path().ends_with(".npz")
          ? fmt::format("score the pairs with {}, and evaluate that file",
                        rewriting(file.path(), cosines + names + ' ' + in_shell(truth->name)))
          : "save each pair's score beside its truth, or each embedding's subject");
}

bool is_called_scores(std::string_view name) {
  const std::string key = name_key(name);
  return std::ranges::any_of(std::array{"score", "sim", "dist"},
                             [&](const char* word) { return key.find(word) != std::string::npos; });
}

std::size_t samples_in(const std::string& table) {
  const SharedFile labels = labels_in(std::make_shared<const FileBytes>(table));
  return !labels || labels->bytes().starts_with('<') ? 0 : Table(labels, {}).rows();
}

bool adds_to_subjects(const std::string& table, const std::string& embeddings) {
  const SharedFile own = labels_in(std::make_shared<const FileBytes>(embeddings));
  if (!own) return false;
  const Table labels(own, {});
  return (column_called(labels, as_subject) || label_column(labels)) && !names_samples(table);
}

}  // namespace matchbench
