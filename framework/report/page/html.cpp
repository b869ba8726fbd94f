#include "report/page/html.hpp"

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <ranges>
#include <utility>

#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// More would not fit the width of a sheet of paper.
constexpr std::size_t most_columns = 7;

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

std::string base_64(std::string_view bytes) {
  namespace base64 = boost::beast::detail::base64;
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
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
  // Letters, as a raised digit after a number would read as a power.
  std::string marks;
  for (const auto& part : note_parts(note))
    marks.append(marks.empty() ? "" : ",").append(letters_for(add_distinct(notes_, part), 'a'));
  return around(marks, "<sup>{}</sup>");
}

Html HtmlTable::block(std::size_t first, std::size_t end) const {
  const auto style = [&](std::size_t column) {
    return std::ranges::count(word_columns_, columns_[column]) > 0 ? " class=words" : "";
  };
  Html head = html("<th>{}", columns_[0]);
  for (std::size_t column = first; column < end; ++column)
    head += html("<th{}>{}", style(column), columns_[column]);
  Html body;
  for (const auto& [heading, cells] : rows_) {
    body +=
        around(heading, "<tr class=group><th colspan={}><span>{}</span>", std::to_string(1 + end - first));
    Html row;
    bool filled = columns_.size() <= most_columns + 1;
    for (std::size_t column = first; column < end; ++column) {
      const Html cell = column < cells.size() ? cells[column] : Html();
      filled = filled || !cell.empty();
      row += html("<td{}>{}", style(column), cell);
    }
    if (filled) body += html("<tr><th>{}{}\n", cells[0], row);
  }
  return html("<div class=table><table><thead><tr>{}<tbody>\n{}</table></div>\n", head, body);
}

Html HtmlTable::markup() const {
  if (rows_.empty()) return {};
  const std::size_t columns = columns_.size() - 1;
  const std::size_t count = std::max<std::size_t>((columns + most_columns - 1) / most_columns, 1);
  Html blocks;
  for (std::size_t i = 0; i < count; ++i)
    blocks += block(1 + i * columns / count, 1 + (i + 1) * columns / count);
  Html notes;
  for (std::size_t i = 0; i < notes_.size(); ++i)
    notes += html("<li data-mark={}>{}", letters_for(i, 'a'), prose(notes_[i]));
  return html("<div class=tables>{}{}</div>\n", blocks, around(notes, "<ol class=notes type=a>{}</ol>\n"));
}

}  // namespace matchbench
