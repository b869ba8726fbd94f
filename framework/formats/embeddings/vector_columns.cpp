#include "formats/embeddings/vector_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/context.hpp"
#include "dataset/words.hpp"
#include "formats/containers/array_text.hpp"
#include "formats/detection/profile.hpp"
#include "formats/text/columns.hpp"

namespace matchbench {
namespace {

bool is_whole(std::string_view text) { return mb::parse_number<std::int64_t>(text).has_value(); }
bool is_bracketed(std::string_view text) {
  return text.size() > 2 && text.starts_with('[') && text.ends_with(']');
}

bool all_cells(const Sheet& sheet, std::size_t column, CellTest test) {
  return std::ranges::all_of(sheet.head,
                             [&](const auto& row) { return column < row.size() && test(row[column]); });
}

/// `embed_` and 7.
std::pair<std::string_view, std::optional<std::uint32_t>> stem_and_number(std::string_view name) {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  return {name.substr(0, digits), mb::parse_number<std::uint32_t>(name.substr(digits))};
}

/// Whether two names differ only in their closing numbers. Bare numbers may be labels, so they must go up by
/// one.
bool follows(std::string_view earlier, std::string_view later) {
  const auto [stem, number] = stem_and_number(earlier);
  const auto [later_stem, later_number] = stem_and_number(later);
  return number && later_number && stem == later_stem && (!stem.empty() || *later_number == *number + 1);
}

/// What stands above it, such as `name,embedding`, stays a title.
void take_header_as_row(Sheet& sheet) {
  sheet.head.insert(sheet.head.begin(), sheet.names);
  std::ranges::fill(sheet.names, "");
  sheet.headed = false;
  sheet.body = sheet.header;
}

/// Or the embeddings would silently lose some of their dimensions.
void refuse_split_run(const VectorColumns& found) {
  const auto& names = found.sheet.names;
  for (std::size_t column = 0; found.numbered && column < names.size(); ++column) {
    const auto [stem, number] = stem_and_number(names[column]);
    if (!number || stem != stem_and_number(names[found.first]).first || column - found.first < found.count)
      continue;
    throw InputError(fmt::format("{} is named as a part of the embeddings, but does not stand with {}",
                                 shown(names[column]), shown(names[found.first])),
                     found.sheet.locate_header(),
                     "put the dimensions side by side and in order, or rename the column");
  }
}

/// Sets the longest run of columns of numbers in which each `joins` the one before.
template <class Joins>
void take_longest_run(VectorColumns& found, const Joins& joins) {
  for (std::size_t column = 0, start = 0; column < found.sheet.names.size(); ++column) {
    // A damaged cell is for the reader to report.
    if (share_meeting(found.sheet, column, is_number_or_missing) <= 0.5) {
      start = column + 1;
      continue;
    }
    if (column > start && !joins(column)) start = column;
    if (column + 1 - start > std::max<std::size_t>(found.count, 1)) {
      found.first = start;
      found.count = column + 1 - start;
    }
  }
}

/// Whole numbers at either end of a run of fractions are labels.
void trim_labels(VectorColumns& found) {
  const auto whole = [&](std::size_t column) { return all_cells(found.sheet, column, is_whole); };
  std::size_t first = found.first;
  std::size_t end = first + found.count;
  while (first < end && whole(first)) ++first;
  while (first < end && whole(end - 1)) --end;
  if (end - first < 2) return;
  found.first = first;
  found.count = end - first;
}

void append_bracketed(const Sheet& sheet, const Row& row, std::size_t column, Buffer<double>& values) {
  constexpr std::string_view between = "[], \t\r\n";
  const std::string_view cell = row[column];
  for (std::size_t at = 0; (at = cell.find_first_not_of(between, at)) != std::string_view::npos;) {
    const std::string_view word = cell.substr(at, cell.find_first_of(between, at) - at);
    const auto number = mb::parse_number<double>(word);
    if (!number) {
      throw InputError(
          shown(word) + " in this embedding is not a number", sheet.locate(row, column),
          "a printed array is cut short; save `vector.tolist()`, or the matrix with `numpy.save`");
    }
    values.push_back(*number);
    at += word.size();
  }
}

ParsedVectors read_bracketed(const Sheet& sheet, std::size_t column) {
  ParsedVectors parsed;
  std::size_t dimensions = 0;
  BodyReader body(sheet);
  for (auto rows = body.next(); !rows.empty(); rows = body.next()) {
    throw_if_cancelled();
    for (const Row& row : rows) {
      const std::size_t before = parsed.values.size();
      append_bracketed(sheet, row, column, parsed.values);
      if (parsed.rows++ == 0) dimensions = parsed.values.size();
      // An empty cell is a failed template.
      if (parsed.values.size() == before) parsed.values.resize(before + dimensions, NAN);
      if (parsed.values.size() - before == dimensions) continue;
      throw InputError(fmt::format("this embedding has {} numbers, and the first has {}",
                                   parsed.values.size() - before, dimensions),
                       sheet.locate(row, column));
    }
  }
  return parsed;
}

/// The ids differ in every row, and are files' names if any column's are. The subjects are the first other
/// column with more than the two values of a flag, or failing that any that varies.
std::vector<std::string> guessed_names(const Columns& labels) {
  const auto& groups = labels.groups;
  std::vector<std::string> names;
  std::optional<std::size_t> id;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    names.push_back(fmt::format("column_{}", i + 1));
    if (groups[i].count == labels.rows && (!id || is_file_name(groups[i].columns[0][0]))) id = i;
  }
  if (id) names[*id] = "id";
  for (const std::size_t fewest : {3, 2, 1}) {
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (i == id || groups[i].count < fewest || (groups[i].count == labels.rows && groups.size() != 2))
        continue;
      names[i] = "subject";
      return names;
    }
  }
  return names;
}

}  // namespace

std::vector<const Array*> matrices_in(const FileBytes& file) {
  std::vector<const Array*> matrices;
  for (const Array& array : file.arrays()) {
    // A few columns of whole numbers beside other arrays are indices, such as those of each pair's samples.
    const bool indices = !array.name.empty() && array.values.kind != 'f' && is_narrow_table(array);
    if (is_numeric(array) && !is_vector(array) && !indices) matrices.push_back(&array);
  }
  return matrices;
}

std::optional<VectorColumns> find_vector_columns(const SharedFile& file) {
  if (file->is_array() || !matrices_in(*file).empty() || file->bytes().empty()) return std::nullopt;
  VectorColumns found{sheet_with_header(file, [](std::string_view) { return false; })};
  const auto is_fraction = [](const auto& name) {
    return !name.empty() && is_number_or_missing(name) && !is_whole(name);
  };
  if (std::ranges::count_if(found.sheet.names, is_fraction) > 1) take_header_as_row(found.sheet);
  const Sheet& sheet = found.sheet;
  if (sheet.head.empty()) return std::nullopt;
  for (std::size_t column = 0; column < sheet.names.size(); ++column) {
    const auto is_vector = [](std::string_view cell) {
      return is_bracketed(cell) && cell.size() > 2 * VectorColumns::fewest_telling + 16;
    };
    if (all_cells(sheet, column, is_vector)) return VectorColumns{sheet, column, 1};
  }
  take_longest_run(found,
                   [&](std::size_t column) { return follows(sheet.names[column - 1], sheet.names[column]); });
  found.numbered = found.count > 0;
  if (found.numbered) return found;
  take_longest_run(found, [](std::size_t) { return true; });
  trim_labels(found);
  return found.count > 0 ? std::optional(found) : std::nullopt;
}

ParsedVectors read_vector_columns(const VectorColumns& columns) {
  if (columns.count == 1) return read_bracketed(columns.sheet, columns.first);
  refuse_split_run(columns);
  Columns read = read_columns(columns.sheet, {{}, {{columns.first, columns.count, FailureMarkers()}}});
  return {std::move(read.numbers[0]), read.rows};
}

SharedFile label_columns(const VectorColumns& columns, std::span<const std::string> kept) {
  const Sheet& sheet = columns.sheet;
  ColumnPlan plan;
  for (std::size_t column = 0; column < sheet.names.size(); ++column) {
    const bool in_run = column >= columns.first && column < columns.first + columns.count;
    // Kaldi's text archives put each vector between brackets.
    const bool bracket =
        all_cells(sheet, column, [](std::string_view cell) { return cell == "[" || cell == "]"; });
    const auto names_it = [&](const std::string& name) {
      return name_key(name) == name_key(sheet.names[column]);
    };
    if (!bracket && (!in_run || std::ranges::any_of(kept, names_it))) plan.groups.push_back({column});
  }
  if (plan.groups.empty()) return nullptr;
  const Columns read = read_columns(sheet, plan);
  std::vector<std::string> names = guessed_names(read);
  for (std::size_t i = 0; sheet.headed && i < names.size(); ++i) names[i] = sheet.names[plan.groups[i][0]];
  Mapping text;
  std::string line;
  for (std::size_t row = 0; row <= read.rows; ++row, line.clear()) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      append_cell(line, row == 0 ? names[i] : read.groups[i].columns[0][read.groups[i].codes[row - 1]]);
      line += ',';
    }
    line.back() = '\n';
    text.append(line);
  }
  return std::make_shared<const FileBytes>(sheet.file->path(), std::move(text));
}

}  // namespace matchbench
