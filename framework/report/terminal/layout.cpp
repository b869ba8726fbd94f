#include "report/terminal/layout.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>

#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// Makes the cells printable, and gives each column's width with the gap after it. Long keys are cut only if
/// the table would otherwise not fit.
std::vector<std::size_t> column_widths(TerminalRows& rows, std::size_t keys) {
  constexpr std::size_t widest_key = 28;
  constexpr std::size_t widest_cell = 40;
  std::vector<std::size_t> widths(rows[0].size());
  const auto fit = [&](std::size_t column, std::size_t most) {
    for (auto& row : rows) {
      row[column] = printable(row[column], most);
      widths[column] = std::max(widths[column], letter_count(row[column]) + 2);
    }
  };
  for (std::size_t column = 1; column < widths.size(); ++column)
    fit(column, column < keys ? widest_key : widest_cell);
  const std::size_t used = std::reduce(widths.begin(), widths.end());
  fit(0, std::max(widest_key, terminal_width - std::min(used, terminal_width)));
  return widths;
}

}  // namespace

std::string terminal_table(TerminalRows rows, std::size_t keys) {
  if (rows.size() < 2) return "";
  const auto widths = column_widths(rows, keys);
  std::string text;
  for (std::size_t next = keys; next < widths.size(); text += '\n') {
    std::vector<std::size_t> shown;
    std::size_t used = 0;
    const auto show = [&](std::size_t column) { shown.push_back(column), used += widths[column]; };
    while (shown.size() < keys) show(shown.size());
    while (next < widths.size() && (shown.size() == keys || used + widths[next] <= terminal_width + 2))
      show(next++);
    std::string named;
    for (auto row : rows) {
      const auto blank = [&](std::size_t column) { return row[column].empty(); };
      if (std::ranges::all_of(std::span(shown).subspan(keys), blank)) continue;
      if (std::exchange(named, row[0]) == row[0]) row[0].clear();
      std::string line;
      for (const auto column : shown) {
        line.append(row[column]).append(widths[column] - letter_count(row[column]), ' ');
      }
      text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
  }
  return text;
}

std::vector<std::size_t> fit_columns(TerminalRows& rows, std::size_t keys) {
  const auto widths = column_widths(rows, keys);
  std::vector<std::size_t> kept;
  std::size_t used = 0;
  for (std::size_t column = 0; column < widths.size(); ++column) {
    if (column > keys && used + widths[column] > terminal_width + 2) continue;
    used += widths[column];
    kept.push_back(column);
  }
  for (auto& row : rows) {
    const auto all = std::exchange(row, {});
    for (const std::size_t column : kept) row.push_back(all[column]);
  }
  return kept;
}

std::string paragraph(const std::string& text, const std::string& tag, std::size_t indent) {
  std::string lines;
  std::string line = tag + std::string(indent - std::min(indent, letter_count(tag)), ' ');
  bool started = false;
  const std::string whole = printable(text);
  for (const auto range : std::views::split(whole, ' ')) {
    const std::string word = printable({range.begin(), range.end()}, terminal_width - indent);
    if (started && letter_count(line) + 1 + letter_count(word) > terminal_width) {
      lines += std::exchange(line, std::string(indent, ' ')) + '\n';
      started = false;
    }
    line += std::exchange(started, true) ? ' ' + word : word;
  }
  return started ? lines + line + '\n' : "";
}

}  // namespace matchbench
