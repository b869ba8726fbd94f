// Which of a table's rows are comparisons of the system that reads it.
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "formats/evidence/checks.hpp"

namespace matchbench {
namespace {

/// Marks the tuples whose label meets `test`, which sees each distinct label once.
template <class Test>
void mark_where(const Labels& labels, std::vector<bool>& marked, const Test& test) {
  std::vector<bool> by_name;
  for (const auto& name : labels.names) by_name.push_back(test(name));
  marked.resize(labels.codes.size());
  for (std::size_t tuple = 0; tuple < marked.size(); ++tuple)
    marked[tuple] = marked[tuple] || by_name[labels.codes[tuple]];
}

void apply_filter(TableRows& rows, const Sheet& sheet, const RowFilter& filter, Notes& notes) {
  const Labels& labels = rows.labels(TableRows::kind, filter.column);
  const std::string& name = sheet.names[filter.column];
  std::vector<bool> marked;
  mark_where(labels, marked, [&](const std::string& cell) {
    return filter.keep !=
           std::ranges::any_of(filter.values, [&](const auto& value) { return is_same_value(cell, value); });
  });
  if (std::ranges::count(marked, false) == 0) {
    throw InputError(
        fmt::format("`{}` leaves no rows by their {}", filter.keep ? "only" : "omit", shown(name)),
        sheet.locate_header(), suggestion(filter.values[0], labels.names));
  }
  const std::size_t count = rows.leave_out(TableRows::kind, marked);
  if (filter.keep) return;
  add_once(notes.remarks, fmt::format("Left out of {}: {} rows, by their {}.", shown_file(sheet.file->path()),
                                      with_commas(count), shown(name)));
}

/// bob gives an attack the real id `attack`, perhaps with its type after a slash.
bool is_attacker(const std::string& subject) {
  const std::string_view start = std::string_view(subject).substr(0, subject.find('/'));
  return among(start, std::to_array<std::string_view>({"attack", "Attack", "spoof", "Spoof"}));
}

std::size_t leave_out_attacks(TableRows& rows, const Reading& table) {
  std::size_t count = 0;
  if (const Column* subject = table.find(ColumnRole::probe_subject)) {
    std::vector<bool> attackers;
    mark_where(rows.labels(TableRows::probe, subject->index), attackers, is_attacker);
    count = rows.leave_out(TableRows::probe, attackers);
  }
  return count + rows.leave_out(TableRows::kind, attack_tuples(rows, table));
}

}  // namespace

bool is_same_value(std::string_view cell, std::string_view typed) {
  if (cell == typed) return true;
  const Number number = read_number(cell, DecimalMark::unknown);
  if (number.status == Number::fine) return number.value == read_number(typed, DecimalMark::point).value;
  return folded(cell) == folded(typed);
}

std::vector<bool> attack_tuples(const TableRows& rows, const Reading& table) {
  std::vector<bool> marked(rows.columns.groups[TableRows::kind].count);
  for (const Column* column : columns_where(table.columns, &Column::is_attack))
    mark_where(rows.labels(*column), marked, column->is_attack);
  return marked;
}

void choose_rows(TableRows& rows, const Reading& table, const ScoresRequest& request, Notes& notes) {
  const Sheet& sheet = table.sheet;
  for (const auto& filter : table.filters) apply_filter(rows, sheet, filter, notes);
  const std::size_t attacks = request.attacks_non_mated ? 0 : leave_out_attacks(rows, table);
  if (rows.columns.rows == 0) {
    throw InputError(
        "every row is an attack, and attacks are neither mated nor non-mated", sheet.locate_header(),
        table.has(ColumnRole::attack)
            ? "if they are none, state " + setting("ignore", table.find(ColumnRole::attack)->name)
            : "evaluate the bona fide comparisons");
  }
  if (attacks != 0) {
    add_once(notes.remarks,
             fmt::format("Left out of {}: {} attack{}, as neither mated nor non-mated.",
                         shown_file(sheet.file->path()), with_commas(attacks), attacks == 1 ? "" : "s"));
  }
  rows.attacks = attacks;
}

}  // namespace matchbench
