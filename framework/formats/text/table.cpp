#include "formats/text/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>
#include <utility>

#include "dataset/dictionary.hpp"
#include "dataset/spellings.hpp"
#include "dataset/words.hpp"
#include "formats/text/scan_kernels.hpp"
#include "formats/text/sheet.hpp"

namespace matchbench {

struct Table::Content {
  Sheet sheet;
  Buffer<const char*> starts;
  Buffer<Field> cells;
  std::deque<std::string> copies;  ///< Of the cells that the file does not hold letter for letter.
  mutable std::once_flag counted;
  mutable std::vector<std::size_t> lines;

  Row row(std::size_t index) const {
    return {starts[index], &cells[index * sheet.names.size()], sheet.names.size()};
  }

  void keep(const Row& row) {
    starts.push_back(row.start);
    for (Field cell : std::span(row.cells, sheet.names.size())) {
      if (!sheet.holds(cell.data)) cell.data = copies.emplace_back(cell.data, cell.size + 16).data();
      cells.push_back(cell);
    }
  }

  /// Counts lines once, since callers may ask for the place of every row.
  Location locate(std::size_t index, std::optional<std::size_t> column) const {
    std::call_once(counted, [&] {
      const char* from = sheet.text().data();
      for (const char* start : starts) {
        lines.push_back((lines.empty() ? 1 : lines.back()) +
                        count_line_ends({std::exchange(from, start), start}));
      }
    });
    const Sheet::Known known{starts[index], lines[index]};
    return column ? sheet.locate(row(index), *column, known) : sheet.locate(starts[index], 0, known);
  }
};

Table::Table(const std::string& path, const Location& named_at, const std::vector<std::string>& expected)
    : Table(std::make_shared<const FileBytes>(path, named_at), expected) {}

Table::Table(std::shared_ptr<const FileBytes> file, const std::vector<std::string>& expected) {
  std::vector<std::string> keys;
  std::ranges::transform(expected, std::back_inserter(keys), name_key);
  const auto content = std::make_shared<Content>();
  content->sheet = sheet_with_header(std::move(file), [&](std::string_view name) {
    return !keys.empty() && std::ranges::count(keys, name_key(name)) != 0;
  });
  const std::string_view text = content->sheet.text();
  const std::size_t width = content->sheet.names.size();
  const std::size_t room = std::min(count_line_ends(text), text.size() / width) + 1;
  content->starts.reserve(room);
  content->cells.reserve(room * width);
  BodyReader reader(content->sheet);
  for (auto batch = reader.next(); !batch.empty(); batch = reader.next()) {
    for (const Row& row : batch) content->keep(row);
  }
  content_ = content;
  if (rows() == 0) throw InputError("the table has a header but no rows", header());
}

std::size_t Table::rows() const { return content_->starts.size(); }

const std::vector<std::string>& Table::columns() const { return content_->sheet.names; }

std::optional<std::size_t> Table::find(std::string_view name) const { return content_->sheet.find(name); }

std::size_t Table::column(std::string_view name, const Location& named_at) const {
  return content_->sheet.column(name, named_at);
}

std::string_view Table::text(std::size_t row, std::size_t column) const { return content_->row(row)[column]; }

double Table::number(std::size_t row, std::size_t column) const {
  if (const auto value = optional_number(row, column)) return *value;
  throw InputError(fmt::format("{} has no number here", shown(columns()[column])), where(row, column),
                   "fill it in, or remove the row");
}

std::optional<double> Table::optional_number(std::size_t row, std::size_t column) const {
  const double value = content_->sheet.number(content_->row(row), column, "correct it");
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

std::optional<bool> Table::flag(std::size_t row, std::size_t column) const {
  return parse_truth(text(row, column));
}

Labels Table::texts(std::size_t column, Dictionary& dictionary) const {
  std::vector<std::uint32_t> codes(rows());
  dictionary.add(
      rows(),
      [cells = &content_->cells[column], width = columns().size()](std::size_t row, std::size_t /*field*/) {
        return cells[row * width];
      },
      codes.data());
  return {dictionary.labels(0).names, std::move(codes)};
}

Labels Table::ids(std::size_t column) const {
  Dictionary dictionary;
  Labels read = texts(column, dictionary);
  check_encoding(read, [&](std::size_t row) { return where(row); });
  return read;
}

Labels Table::labels(std::size_t column, std::vector<std::string>& warnings) const {
  Labels read = ids(column);
  Spellings().unify(columns()[column], read, warnings);
  return read;
}

Location Table::header() const { return content_->sheet.locate_header(); }

Location Table::where(std::size_t row) const { return content_->locate(row, std::nullopt); }

Location Table::where(std::size_t row, std::size_t column) const { return content_->locate(row, column); }

}  // namespace matchbench
