// Works out a table's layout from its first rows.
#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "dataset/words.hpp"
#include "formats/text/sheet.hpp"

namespace matchbench {
namespace {

constexpr std::size_t most_head_rows = 64;
constexpr std::size_t most_head_cells = 20'000;
constexpr std::size_t fewest_head_rows = 3;

struct HeadRow {
  std::size_t offset;
  std::vector<std::string> cells;

  std::size_t filled() const {
    return std::ranges::count_if(cells, [](const auto& cell) { return !cell.empty(); });
  }
  /// Up to the last filled cell.
  std::size_t used() const {
    return std::find_if(cells.rbegin(), cells.rend(), [](const auto& cell) { return !cell.empty(); }).base() -
           cells.begin();
  }
};

/// The first rows as one delimiter cuts them.
struct Head {
  char delimiter;
  std::vector<HeadRow> rows;
  Flaw flaw;  ///< The first one.
};

Head read_head(const Sheet& sheet, char delimiter) {
  Head head{delimiter};
  const std::string_view text = sheet.text();
  RowScanner scanner(text, 0, text.size(), delimiter);
  std::size_t cells = 0;
  for (std::size_t flaws = 0; flaws < fewest_head_rows;) {
    const auto rows = scanner.next();
    for (const Row& row : rows) {
      head.rows.push_back(
          {static_cast<std::size_t>(row.start - text.data()), {row.cells, row.cells + row.size}});
      cells += row.size;
      if (head.rows.size() == most_head_rows ||
          (cells > most_head_cells && head.rows.size() >= fewest_head_rows))
        return head;
    }
    if (!rows.empty()) continue;
    const Flaw flaw = scanner.flaw();
    if (flaw.kind == Flaw::none) break;
    if (flaw.kind != Flaw::open_quote && flaw.kind != Flaw::text_after_quote) {
      if (!head.rows.empty()) break;
      refuse_flaw(sheet, flaw);
    }
    if (flaws++ == 0) head.flaw = flaw;
    scanner.skip_flaw();
  }
  return head;
}

/// How well a delimiter fits: the longest run of rows with one number of fields, two or more.
std::size_t evenness(const Head& head) {
  const auto dangles = [](const std::string& cell) {
    return cell.ends_with(',') || cell.ends_with(';') || cell.starts_with(',') || cell.starts_with(';');
  };
  std::size_t longest = 0;
  std::size_t run = 0;
  std::size_t width = 0;
  for (const auto& row : head.rows) {
    const bool fits =
        row.cells.size() > 1 && (head.delimiter != ' ' || std::ranges::none_of(row.cells, dangles));
    run = !fits ? 0 : row.cells.size() == width ? run + 1 : 1;
    width = row.cells.size();
    longest = std::max(longest, run);
  }
  return longest;
}

/// The row with most known names, and their number.
std::pair<std::size_t, std::size_t> best_known(const Head& head, const KnownName& known) {
  constexpr std::size_t most_looked_at = 200;
  std::pair<std::size_t, std::size_t> best;
  for (std::size_t i = 0; i < head.rows.size(); ++i) {
    const auto& cells = head.rows[i].cells;
    const auto count = std::ranges::count_if(
        std::span(cells).first(std::min(cells.size(), most_looked_at)), [&](const std::string& cell) {
          return !cell.empty() && cell.size() < most_looked_at && known(cell);
        });
    const auto is_decimal = [](const std::string& cell) {
      return decimal_mark_in(cell) != DecimalMark::unknown;
    };
    if (static_cast<std::size_t>(count) > best.second && std::ranges::none_of(cells, is_decimal))
      best = {i, count};
    // Titles are few, and two names together are no accident.
    if (best.second > 1 && i > best.first + 2) break;
  }
  return best;
}

Head choose_head(const Sheet& sheet, std::string_view delimiters) {
  std::optional<Head> best;
  for (const char delimiter : delimiters) {
    constexpr std::size_t searched = 65'536;
    if (delimiter != ',' && delimiter != ' ' &&
        sheet.text().substr(0, searched).find(delimiter) == std::string_view::npos)
      continue;
    Head head = read_head(sheet, delimiter);
    if (!best || evenness(head) > evenness(*best) || (evenness(*best) == 0 && delimiter == ','))
      best = std::move(head);
  }
  if (!best || best->rows.empty()) {
    if (best && best->flaw.kind != Flaw::none) refuse_flaw(sheet, best->flaw);
    throw InputError("the file is empty", {sheet.file->path()});
  }
  return std::move(*best);
}

template <class Measure>
std::size_t commonest(const std::vector<HeadRow>& rows, const Measure& measure) {
  std::map<std::size_t, std::size_t> counts;
  for (const auto& row : rows) ++counts[measure(row)];
  // Titles are narrow, so a tie goes to the wider.
  return std::max_element(counts.rbegin(), counts.rend(), [](auto a, auto b) { return a.second < b.second; })
      ->first;
}

std::size_t header_row(const Head& head, const KnownName& known) {
  const std::size_t fields = commonest(head.rows, [](const HeadRow& row) { return row.cells.size(); });
  const std::size_t used = commonest(head.rows, [](const HeadRow& row) { return row.used(); });
  const auto [named, names] = best_known(head, known);
  if (names > 1 || (names == 1 && 2 * head.rows[named].filled() > used)) return named;
  const auto full = std::ranges::find_if(head.rows, [&](const HeadRow& row) {
    // A matrix's header may lack its corner.
    const bool fits =
        row.cells.size() == fields || row.used() == used || (fields > 2 && row.cells.size() + 1 == fields);
    return fits && (2 * row.filled() > used || (used == 2 && row.used() == 2));
  });
  return full == head.rows.end() ? 0 : full - head.rows.begin();
}

/// Whether a number has a point, or a column has both `1,250` and `950`.
bool may_group_thousands(const Sheet& sheet) {
  std::array<std::set<std::size_t>, 2> columns;  // Those with whole numbers, and those with commas.
  for (const auto& row : sheet.head) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (read_number(row[column], DecimalMark::point).status != Number::fine) continue;
      if (row[column].find('.') != std::string::npos) return true;
      columns.at(row[column].find(',') == std::string::npos ? 0 : 1).insert(column);
    }
  }
  return std::ranges::any_of(columns[1], [&](std::size_t column) { return columns[0].contains(column); });
}

void take_body(Sheet& sheet, Head head, std::size_t first) {
  sheet.delimiter = head.delimiter;
  bool points = false;
  bool commas = false;
  for (auto& row : std::span(head.rows).subspan(first)) {
    for (const auto& cell : row.cells) {
      const DecimalMark mark = decimal_mark_in(cell);
      points = points || mark == DecimalMark::point;
      commas = commas || mark == DecimalMark::comma;
    }
    sheet.head.push_back(std::move(row.cells));
  }
  if (points != commas) sheet.mark = points ? DecimalMark::point : DecimalMark::comma;
  // Spreadsheets write semicolons where the comma is the decimal mark.
  if (!points && sheet.delimiter == ';' && !may_group_thousands(sheet)) sheet.mark = DecimalMark::comma;
}

/// R writes row numbers in a first column that its header leaves out.
bool has_row_numbers(const Sheet& sheet) {
  std::size_t number = 0;
  return sheet.delimiter != ',' && !sheet.head.empty() &&
         std::ranges::all_of(sheet.head, [&](const auto& row) {
           return row.size() == sheet.widest + 1 && row[0] == std::to_string(++number) && !row.back().empty();
         });
}

}  // namespace

Sheet sheet_with_header(SharedFile file, const KnownName& known) {
  Sheet sheet{std::move(file)};
  Head head = choose_head(sheet, "\t;,| ");
  const std::size_t header = header_row(head, known);
  sheet.titles = header;
  sheet.header = head.rows[header].offset;
  sheet.names = head.rows[header].cells;
  sheet.widest = sheet.names.size();
  sheet.names.resize(head.rows[header].used());
  if (head.delimiter == ' ' && sheet.names[0] == "#" && sheet.names.size() > 1) {
    sheet.names.erase(sheet.names.begin());
    --sheet.widest;
  }
  RowScanner scanner(sheet.text(), sheet.header, sheet.header + 1, head.delimiter);
  scanner.next();
  sheet.body = scanner.position();
  take_body(sheet, std::move(head), header + 1);
  if (has_row_numbers(sheet)) {
    sheet.names.emplace(sheet.names.begin());
    ++sheet.widest;
  }
  return sheet;
}

Sheet sheet_without_header(SharedFile file, std::optional<char> delimiter) {
  Sheet sheet{std::move(file)};
  Head head = choose_head(sheet, delimiter ? std::string(1, *delimiter) : " \t;,|");
  const auto first =
      std::ranges::find_if(head.rows, [](const HeadRow& row) { return !row.cells[0].starts_with('#'); });
  if (first == head.rows.end()) throw InputError("the file holds only comments", {sheet.file->path()});
  if (head.flaw.kind != Flaw::none && head.flaw.at < sheet.text().data() + first->offset)
    refuse_flaw(sheet, head.flaw);
  sheet.headed = false;
  sheet.titles = first - head.rows.begin();
  sheet.header = sheet.body = first->offset;
  sheet.widest = first->cells.size();
  sheet.names.resize(sheet.widest);
  take_body(sheet, std::move(head), sheet.titles);
  return sheet;
}

}  // namespace matchbench
