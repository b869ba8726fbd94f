// Markup in which text stays text: a string becomes Html only by being escaped.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <vector>

namespace matchbench {

class Html {
 public:
  Html() = default;
  // NOLINTBEGIN(google-explicit-constructor): escaping is the default.
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}
  // NOLINTEND(google-explicit-constructor)

  /// For markup that holds no text of a user's.
  static Html trusted(std::string markup);

  [[nodiscard]] const std::string& markup() const { return markup_; }
  [[nodiscard]] bool empty() const { return markup_.empty(); }
  Html& operator+=(const Html& more);

 private:
  std::string markup_;
};

/// Fills each `{}` of a literal `pattern` with a part, which is escaped unless it is Html.
template <class... Parts>
Html html(const char* pattern, const Parts&... parts) {
  return Html::trusted(fmt::format(fmt::runtime(pattern), Html(parts).markup()...));
}

/// As `html`, but nothing if `content`, which fills the last `{}`, is empty.
template <class... Parts>
Html around(const Html& content, const char* pattern, const Parts&... parts) {
  return content.empty() ? Html() : html(pattern, parts..., content);
}

/// A message of the program's, whose `backquoted` names are set as code and whose paths are cut short.
Html prose(const std::string& message);

std::string base_64(std::string_view bytes);

/// Content that is shown when its title is clicked.
Html folded(const Html& title, const Html& content, bool open = false);

/// A table whose columns appear as they are first filled. Notes become footnotes, and columns too many
/// for a sheet of paper go on below.
class HtmlTable {
 public:
  explicit HtmlTable(const std::string& corner) : columns_{corner} {}

  void add_row(const Html& label);
  /// A heading over the rows that follow, if any do.
  void add_heading(const std::string& text) { heading_ = text; }
  /// Fills a cell of the last row. Words, unlike numbers, are set to the left and may wrap.
  void set(const std::string& column, const Html& cell, bool words = false);
  /// The mark that points to `note`, if that is not empty.
  Html footnote(const std::string& note);

  /// Empty if it has no rows.
  [[nodiscard]] Html markup() const;

 private:
  struct Row {
    std::string heading;
    std::vector<Html> cells;
  };

  [[nodiscard]] Html block(std::size_t first, std::size_t end) const;

  std::vector<std::string> columns_, word_columns_, notes_;
  std::vector<Row> rows_;
  std::string heading_;
};

}  // namespace matchbench
