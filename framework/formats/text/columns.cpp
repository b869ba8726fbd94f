#include "formats/text/columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <numeric>

#include "base/context.hpp"
#include "base/parallel.hpp"
#include "base/results/results.hpp"
#include "base/text.hpp"
#include "dataset/dictionary.hpp"
#include "dataset/id_index.hpp"
#include "dataset/listing.hpp"
#include "dataset/notes.hpp"
#include "dataset/spellings.hpp"
#include "dataset/words.hpp"
#include "formats/limits.hpp"
#include "formats/text/rewriting.hpp"
#include "formats/text/scan_kernels.hpp"

namespace matchbench {
namespace {

/// A run of lines that one thread reads, with dictionaries of its own.
struct TablePart {
  std::size_t begin = 0, stop = 0;
  std::size_t first = 0;  ///< Where its rows are written, before the gaps between parts are closed.
  std::size_t rows = 0;
  std::size_t reached = 0;
  std::vector<Dictionary> dictionaries;
  std::exception_ptr fault;
  bool met_unknown_id = false;
};

/// The dictionary in which the two sides' ids are only looked up, or null.
const Dictionary* given_ids(const ColumnPlan& plan) {
  return plan.known_ids != nullptr ? plan.known_ids->ids.get() : plan.likely_ids.get();
}

/// Whether all of a side's ids were found. Those of an index become its rows.
bool settle_codes(const ColumnPlan& plan, std::size_t side, std::span<std::uint32_t> codes) {
  if (std::ranges::count(codes, Dictionary::absent) != 0) return false;
  if (plan.known_ids == nullptr) return true;
  for (auto& code : codes) code = plan.known_ids->rows.at(side)[code];
  return std::ranges::count(codes, Dictionary::absent) == 0;
}

std::vector<TablePart> cut_into_parts(const Sheet& sheet, std::size_t most) {
  constexpr std::size_t smallest = std::size_t{256} << 10U;
  const std::string_view text = sheet.text();
  const std::size_t size = text.size() - sheet.body;
  std::vector<TablePart> parts(std::clamp<std::size_t>(size / smallest, 1, most));
  std::size_t begin = sheet.body;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::size_t from = std::max(begin, sheet.body + size / parts.size() * (i + 1));
    std::size_t stop = text.substr(0, from + longest_line).find_first_of("\r\n", from);
    if (stop == std::string_view::npos || i + 1 == parts.size())
      stop = text.size();
    else
      stop += text.substr(stop, 2) == "\r\n" ? 2 : 1;
    parts[i].begin = std::exchange(begin, stop);
    parts[i].stop = stop;
  }
  return parts;
}

/// Gives each part room for as many rows as it can hold, and returns the room needed by all.
std::size_t place_parts(const Sheet& sheet, std::vector<TablePart>& parts) {
  std::vector<std::size_t> room(parts.size());
  for_each_index(parts.size(), [&](std::size_t i) {
    const auto text = sheet.text().substr(parts[i].begin, parts[i].stop - parts[i].begin);
    std::size_t lines = !text.empty() && !text.ends_with('\n') ? 1 : 0;
    for (auto rest = text; !rest.empty();) {
      // A CRLF is not cut in two.
      const auto piece =
          rest.substr(0, hash_chunk + (rest.size() > hash_chunk && rest[hash_chunk] == '\n' ? 1 : 0));
      sheet.file->hash()->touch(piece);
      lines += count_line_ends(piece);
      rest.remove_prefix(piece.size());
    }
    room[i] = std::min(lines, text.size() / sheet.names.size() + 1);
  });
  std::size_t total = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i].first = std::exchange(total, total + room[i]);
  if (total > most_rows) {
    throw InputError(fmt::format("the table has more than the limit of {} rows", with_commas(most_rows)),
                     {sheet.file->path()}, "store the scores as a .npy matrix");
  }
  return total;
}

double unusual_score(const Sheet& sheet, const Row& row, std::size_t column, const FailureMarkers& failure) {
  if (row.cells[column].size == 0) return undefined;
  if (failure.any_word) return read_number(row[column], sheet.mark).value;
  if (!failure.words.empty() && std::ranges::count(failure.words, folded(row[column])) != 0) return undefined;
  const Number read = read_number(row[column], sheet.mark);
  if (read.status == Number::fine) return read.value;
  const bool word =
      read.status == Number::not_a_number && row[column].find_first_of(".([") == std::string_view::npos;
  return sheet.number(
      row, column,
      word ? "correct it; if it marks a failed comparison, state " + setting("failure", row[column])
           : either({printed_form_advice(sheet.file->path(), row[column]), "write the number alone"}));
}

void read_scores(const Sheet& sheet, std::span<const Row> rows, const ColumnPlan::Numbers& plan,
                 double* out) {
  const DecimalMark mark = sheet.mark;
  const std::size_t first = plan.first;
  const std::size_t end = first + plan.count;
  double* score = out;
  for (const Row& row : rows) {
    for (std::size_t column = first; column != end; ++column, ++score) {
      if (!read_plain_number(row[column], mark, *score))
        *score = unusual_score(sheet, row, column, plan.failure);
    }
  }
  for (const double marker : plan.failure.numbers) std::replace(out, score, marker, undefined);
}

/// Throws the fault in the earliest row, whichever column it is in.
void read_all_scores(const Sheet& sheet, std::span<const Row> rows, const ColumnPlan& plan, Columns& columns,
                     std::size_t at) {
  const auto read = [&](std::span<const Row> some) {
    for (std::size_t i = 0; i < plan.numbers.size(); ++i) {
      read_scores(sheet, some, plan.numbers[i], &columns.numbers[i][at * plan.numbers[i].count]);
    }
  };
  try {
    read(rows);
  } catch (const InputError&) {
    for (const Row& row : rows) read({&row, 1});
    throw;
  }
}

void read_part(const Sheet& sheet, const ColumnPlan& plan, TablePart& part, Columns& columns) {
  for (const auto& group : plan.groups) part.dictionaries.emplace_back(group.size());
  const std::size_t looked_up = given_ids(plan) != nullptr ? 2 : 0;
  for (std::size_t side = 0; side < looked_up; ++side)
    part.dictionaries[side] = Dictionary::view_of(*given_ids(plan));
  std::size_t batches = 0;
  BodyReader reader(sheet, part.begin, part.stop);
  for (auto rows = reader.next(); !rows.empty(); rows = reader.next()) {
    if (++batches % 64 == 0) throw_if_cancelled();
    const std::size_t at = part.first + part.rows;
    for (std::size_t i = 0; i < plan.groups.size(); ++i) {
      if (plan.groups[i].empty()) continue;
      const auto get = [row = rows.data(), column = plan.groups[i].data()](
                           std::size_t index, std::size_t field) { return row[index].cells[column[field]]; };
      const auto codes = std::span(columns.groups[i].codes).subspan(at, rows.size());
      part.dictionaries[plan.index_ids && i == 1 ? 0 : i].add(rows.size(), get, codes.data());
      part.met_unknown_id = i < looked_up && !settle_codes(plan, i, codes);
      if (part.met_unknown_id) return;
    }
    read_all_scores(sheet, rows, plan, columns, at);
    part.rows += rows.size();
  }
  part.reached = reader.position();
}

template <class T>
void close_gaps(Buffer<T>& values, const std::vector<TablePart>& parts, std::size_t width) {
  std::size_t size = 0;
  for (const auto& part : parts) {
    if (part.first * width != size)
      std::memmove(values.data() + size, values.data() + part.first * width, part.rows * width * sizeof(T));
    size += part.rows * width;
  }
  values.resize(size);
}

/// Adds the later parts' tuples to the first's in order, which numbers them as one thread would have.
Dictionary& merge_dictionaries(std::vector<TablePart>& parts, std::size_t index,
                               std::span<ColumnGroup> groups) {
  Dictionary& all = parts[0].dictionaries[index];
  for (auto& part : std::span(parts).subspan(1)) {
    const Dictionary own = std::move(part.dictionaries[index]);
    std::vector<std::uint32_t> codes(own.size());
    all.add(
        own.size(), [&](std::size_t code, std::size_t field) { return own.text(code, field); }, codes.data());
    for (ColumnGroup& group : groups) recode(std::span(group.codes).subspan(part.first, part.rows), codes);
  }
  for (ColumnGroup& group : groups) close_gaps(group.codes, parts, 1);
  return all;
}

void merge_group(std::vector<TablePart>& parts, std::size_t index, std::size_t fields, ColumnGroup& group) {
  const Dictionary& all = merge_dictionaries(parts, index, {&group, 1});
  group.count = all.size();
  group.columns.resize(fields);
  for_each_index(fields, [&](std::size_t field) { group.columns[field] = all.labels(field); });
}

/// Numbers each side's own ids in order of first appearance, as if it had a dictionary to itself.
std::shared_ptr<const IdIndex> index_sides(std::shared_ptr<const Dictionary> ids,
                                           std::span<ColumnGroup> sides) {
  auto index = std::make_shared<IdIndex>(IdIndex{std::move(ids)});
  for_each_index(2, [&](std::size_t side) {
    ColumnGroup& group = sides[side];
    const auto& own = index->codes.at(side) = renumber(group.codes, index->ids->size());
    group.count = own.size();
    Labels& labels =
        group.columns.emplace_back(Labels{index->ids->texts(own), std::vector<std::uint32_t>(own.size())});
    std::iota(labels.codes.begin(), labels.codes.end(), 0);
    auto& rows = index->rows.at(side);
    rows.resize(index->ids->size(), Dictionary::absent);
    for (std::uint32_t row = 0; row < own.size(); ++row) rows[own[row]] = row;
  });
  return index;
}

/// For the first two groups, if their ids were numbered together or looked up.
void merge_sides(const ColumnPlan& plan, std::vector<TablePart>& parts, Columns& columns) {
  const auto sides = std::span(columns.groups).first(2);
  auto ids = plan.likely_ids;
  if (given_ids(plan) == nullptr) {
    ids = std::make_shared<Dictionary>(std::move(merge_dictionaries(parts, 0, sides)));
  } else {
    for (ColumnGroup& side : sides) close_gaps(side.codes, parts, 1);
  }
  columns.ids_known = plan.known_ids != nullptr;
  if (!columns.ids_known) columns.index = index_sides(std::move(ids), sides);
}

/// Nothing if a cut fell inside a quoted field.
std::optional<Columns> read_in_parts(const Sheet& sheet, const ColumnPlan& plan, std::size_t most) {
  auto parts = cut_into_parts(sheet, most);
  const std::size_t room = place_parts(sheet, parts);
  Columns columns;
  for (const auto& group : plan.groups) columns.groups.emplace_back().codes.resize(group.empty() ? 0 : room);
  for (const auto& numbers : plan.numbers) columns.numbers.emplace_back(room * numbers.count);
  for_each_index(parts.size(), [&](std::size_t i) {
    try {
      read_part(sheet, plan, parts[i], columns);
    } catch (const InputError&) {
      parts[i].fault = std::current_exception();
    }
  });
  for (const auto& part : parts) {
    if (part.fault) std::rethrow_exception(part.fault);
    if (part.met_unknown_id) {
      columns = {};
      return read_in_parts(sheet, {plan.groups, plan.numbers, plan.index_ids}, most);
    }
    if (part.reached > part.stop) return std::nullopt;
    columns.rows += part.rows;
  }
  const bool sides_together = plan.index_ids || plan.known_ids != nullptr;
  for_each_index(plan.groups.size(), [&](std::size_t i) {
    if (sides_together && i == 0) merge_sides(plan, parts, columns);
    if (!plan.groups[i].empty() && (!sides_together || i >= 2))
      merge_group(parts, i, plan.groups[i].size(), columns.groups[i]);
  });
  for (std::size_t i = 0; i < plan.numbers.size(); ++i)
    close_gaps(columns.numbers[i], parts, plan.numbers[i].count);
  return columns;
}

}  // namespace

FailureMarkers::FailureMarkers(const std::vector<std::string>& typed) {
  for (const auto& text : typed) {
    const Number number = read_number(text, DecimalMark::point);
    if (number.status == Number::fine)
      numbers.push_back(number.value);
    else
      words.push_back(folded(text));
  }
}

double read_score(const Sheet& sheet, const Row& row, std::size_t column, const FailureMarkers& failure) {
  double score = 0;
  read_scores(sheet, {&row, 1}, {column, 1, failure}, &score);
  return score;
}

std::size_t ColumnGroup::first_row(std::size_t tuple) const {
  return std::ranges::find(codes, tuple) - codes.begin();
}

Columns read_columns(const Sheet& sheet, const ColumnPlan& plan) {
  // Each part has its own dictionaries, and past this many their merging costs what the threads save.
  constexpr std::size_t most_parts = 16;
  auto columns = read_in_parts(sheet, plan, std::min(thread_count(), most_parts));
  if (!columns) columns = read_in_parts(sheet, plan, 1);
  if (!columns || columns->rows == 0) {
    throw InputError("there are no comparisons below the header", sheet.locate_header());
  }
  for (const auto& group : columns->groups) {
    for (const auto& labels : group.columns) {
      check_encoding(labels, [&](std::size_t tuple) { return sheet.locate_row(group.first_row(tuple)); });
    }
  }
  return std::move(*columns);
}

}  // namespace matchbench
