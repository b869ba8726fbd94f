#include "formats/text/sheet.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "dataset/words.hpp"
#include "formats/limits.hpp"
#include "formats/text/rewriting.hpp"
#include "formats/text/scan_kernels.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

bool only_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Whether an unquoted decimal comma may have cut one of the row's numbers in two.
bool splits_a_number(const Sheet& sheet, const Row& row) {
  if (sheet.delimiter != ',' || sheet.mark == DecimalMark::point) return false;
  for (std::size_t i = 1; i < row.size; ++i) {
    if (only_digits(row[i - 1].substr(row[i - 1].starts_with('-') ? 1 : 0)) &&
        only_digits(row[i].substr(0, 1)))
      return true;
  }
  return false;
}

bool repeats_header(const Sheet& sheet, const Row& row) {
  return sheet.headed &&
         std::equal(sheet.names.begin(), sheet.names.end(), row.cells,
                    [](std::string_view name, std::string_view cell) { return name == cell; });
}

}  // namespace

std::optional<std::size_t> Sheet::find(std::string_view name) const {
  if (name.empty()) return std::nullopt;
  std::vector<std::size_t> found;
  for (const auto spelling : {folded, name_key}) {
    const std::string key = spelling(name);
    for (std::size_t i = 0; i < names.size() && !key.empty(); ++i) {
      if (spelling(names[i]) == key) found.push_back(i);
    }
    if (!found.empty()) break;
  }
  if (found.size() > 1) {
    throw InputError(fmt::format("column {} appears twice, as columns {} and {}", shown(names[found[0]]),
                                 found[0] + 1, found[1] + 1),
                     locate_header(), "rename or remove one of them");
  }
  if (!found.empty()) return found[0];
  const auto number = mb::parse_number<std::size_t>(name).value_or(0);
  return number >= 1 && number <= names.size() ? std::optional(number - 1) : std::nullopt;
}

std::size_t Sheet::column(std::string_view name, const Location& named_at) const {
  if (const auto found = find(name)) return *found;
  throw InputError(fmt::format("`{}` has no column {}", file->path(), shown(name)),
                   named_at.file.empty() ? locate_header() : named_at, suggestion(name, names));
}

Location Sheet::locate(const char* at, std::size_t width, std::optional<Known> known) const {
  constexpr std::size_t most_quoted = 200;
  const std::string_view before(text().data(), at);
  const std::size_t start = before.find_last_of("\r\n") + 1;
  const std::string_view line = text().substr(start, before.size() - start + width + most_quoted);
  const Known from = known.value_or(Known{text().data(), 1});
  return {file->path(), from.line + count_line_ends({from.at, at}),
          width == 0 ? 0 : before.size() - start + 1, width,
          std::string(line.substr(0, line.find_first_of("\r\n")))};
}

Location Sheet::locate(const Row& row, std::size_t column, std::optional<Known> known) const {
  const Field cell = row.cells[column];
  return holds(cell.data) ? locate(cell.data, std::max<std::size_t>(cell.size, 1), known)
                          : locate(row.start, 0, known);
}

Location Sheet::locate_row(std::size_t index) const {
  BodyReader reader(*this);
  for (auto rows = reader.next(); !rows.empty(); rows = reader.next()) {
    if (index < rows.size()) return locate(rows[index].start);
    index -= rows.size();
  }
  return {file->path()};
}

double Sheet::number(const Row& row, std::size_t column, std::string_view help) const {
  const Number read = read_number(row[column], mark);
  if (read.status == Number::fine || read.status == Number::missing) return read.value;
  const std::string cell = shown(row[column]);
  if (read.status == Number::ambiguous) {
    throw InputError(fmt::format("{} may have a decimal mark or a thousands separator", cell),
                     locate(row, column),
                     "write numbers with one decimal mark throughout and no thousands separators");
  }
  if (read.status == Number::out_of_range) {
    throw InputError(cell + " is out of range", locate(row, column), "numbers must fit a 64-bit float");
  }
  throw InputError(cell + " is not a number", locate(row, column), help);
}

void refuse_flaw(const Sheet& sheet, const Flaw& flaw) {
  const Location where = sheet.locate(flaw.at, 1);
  switch (flaw.kind) {
    case Flaw::open_quote:
      throw InputError("the quote is never closed", where, "close it, or remove it");
    case Flaw::text_after_quote:
      throw InputError("text follows the closing quote", where,
                       "quote the whole field, and double any quote inside it");
    case Flaw::long_line:
      throw InputError(fmt::format("the line is longer than the limit of {} MiB", longest_line >> 20U), where,
                       "check that this is a table; a matrix this wide belongs in a .npy file");
    case Flaw::many_columns:
      throw InputError(
          fmt::format("the line has more than the limit of {} columns", with_commas(most_columns)), where,
          "check its line ends; a matrix this wide belongs in a .npy file");
    default:
      throw InputError("the file holds a zero byte, so it is damaged or is not UTF-8 text",
                       {where.file, where.line}, "save it as CSV UTF-8");
  }
}

inline bool BodyReader::sound(const Row& row) const {
  const std::size_t width = sheet_.names.size();
  if (row.size < width) return false;
  if (row.cells[0].size == sheet_.names[0].size() && *row.cells[0].data == sheet_.names[0][0] &&
      repeats_header(sheet_, row))
    return false;
  if (row.size == width) return true;
  const auto beyond = [&](std::size_t from) {
    return std::any_of(row.cells + std::min(from, row.size), row.cells + row.size,
                       [](Field cell) { return cell.size != 0; });
  };
  if (beyond(sheet_.widest)) return false;
  return (row.size == sheet_.widest && !beyond(width)) || !splits_a_number(sheet_, row);
}

void BodyReader::refuse(const Row& row) const {
  const Location where = sheet_.locate(row.start);
  const std::size_t width = sheet_.names.size();
  if (row.size >= width && repeats_header(sheet_, row)) {
    throw InputError(
        "the header appears again", where,
        "if files were joined, keep only the first header, as with " +
            rewriting(where.file, fmt::format("awk 'NR == {0} {{ header = $0 }} NR <= {0} || $0 != header'",
                                              sheet_.locate_header().line)));
  }
  std::string help = "quote a field that holds the delimiter";
  if (row.size < width)
    help = "the row seems cut off; complete it, or remove it, as with " +
           rewriting(where.file, fmt::format("sed {}d", where.line));
  else if (splits_a_number(sheet_, row))
    help = "a decimal comma needs quotes, or semicolons between the fields";
  throw InputError(fmt::format("{} field{} where the {} has {}", row.size, row.size == 1 ? "" : "s",
                               sheet_.headed ? "header" : "first row", width),
                   where, help);
}

std::span<const Row> BodyReader::next() {
  if (damaged_ != nullptr) refuse(*damaged_);
  const auto rows = scanner_.next();
  if (rows.empty() && scanner_.flaw().kind != Flaw::none) refuse_flaw(sheet_, scanner_.flaw());
  const auto bad = std::ranges::find_if(rows, [&](const Row& row) { return !sound(row); });
  if (bad == rows.end()) return rows;
  if (bad == rows.begin()) refuse(*bad);
  damaged_ = &*bad;
  return {rows.begin(), bad};
}

}  // namespace matchbench
