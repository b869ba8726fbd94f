#include "report/page/html.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// As a list of type `a` counts. A raised digit after a number would read as a power.
std::string footnote_letters(std::size_t index) {
  return (index < 26 ? "" : footnote_letters(index / 26 - 1)) + static_cast<char>('a' + index % 26);
}

}  // namespace

Html::Html(std::string_view text) {
  for (const char letter : text) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
      markup_ += letter;
    } else {
      markup_ += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
}

Html Html::trusted(std::string markup) {
  Html result;
  result.markup_ = std::move(markup);
  return result;
}

Html& Html::operator+=(const Html& more) {
  markup_ += more.markup_;
  return *this;
}

Html prose(const std::string& message) {
  const auto text = without_folders(message);
  if (std::ranges::count(text, '`') % 2 != 0) return text;
  Html markup;
  bool code = false;
  for (const auto part : std::views::split(text, '`')) {
    markup += html(code ? "<code>{}</code>" : "{}", std::string_view(part.begin(), part.end()));
    code = !code;
  }
  return markup;
}

Html folded(const Html& title, const Html& content, bool open) {
  return around(content, "<details{}><summary>{}</summary>\n{}</details>\n", open ? " open" : "", title);
}

void HtmlTable::add_row(const Html& label) { rows_.push_back({std::exchange(heading_, {}), {label}}); }

void HtmlTable::set(const std::string& column, const Html& cell, bool words) {
  if (cell.empty()) return;
  const auto found = std::find(columns_.begin() + 1, columns_.end(), column);
  const auto place = static_cast<std::size_t>(found - columns_.begin());
  if (place == columns_.size()) columns_.push_back(column);
  if (words) add_distinct(word_columns_, column);
  rows_.back().cells.resize(columns_.size());
  rows_.back().cells[place] = cell;
}

Html HtmlTable::footnote(const std::string& note) {
  std::string marks;
  for (const auto& part : note_parts(note))
    marks.append(marks.empty() ? "" : ",").append(footnote_letters(add_distinct(notes_, part)));
  return around(marks, "<sup>{}</sup>");
}

Html HtmlTable::markup() const {
  if (rows_.empty()) return {};
  std::vector<Html> styles;
  Html head;
  for (const auto& column : columns_) {
    styles.emplace_back(std::ranges::count(word_columns_, column) > 0 ? " class=words" : "");
    head += html("<th{}>{}", styles.back(), column);
  }
  Html body;
  for (const auto& [heading, cells] : rows_) {
    body +=
        around(heading, "<tr class=group><th colspan={}><span>{}</span>", std::to_string(columns_.size()));
    body += html("<tr><th>{}", cells[0]);
    for (std::size_t column = 1; column < columns_.size(); ++column) {
      body += html("<td{}>{}", styles[column], column < cells.size() ? cells[column] : Html());
    }
    body += "\n";
  }
  Html notes;
  for (const auto& note : notes_) notes += html("<li>{}", prose(note));
  auto table = html("<div class=table><table><thead><tr>{}<tbody>\n{}</table></div>\n", head, body);
  return table += around(notes, "<ol class=notes type=a>{}</ol>\n");
}

}  // namespace matchbench
