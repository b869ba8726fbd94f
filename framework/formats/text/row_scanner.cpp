#include "formats/text/row_scanner.hpp"

#include <algorithm>

#include "dataset/words.hpp"
#include "formats/limits.hpp"
#include "formats/text/scan_kernels.hpp"

namespace matchbench {
namespace {

constexpr std::size_t first_window = 8192;

Field trimmed_slowly(const char* begin, const char* end) {
  while (begin != end && *begin == ' ') ++begin;
  while (begin != end && end[-1] == ' ') --end;
  std::string_view text(begin, end);
  if (!text.empty() && std::min<signed char>(text.front(), text.back()) <= ' ') text = trimmed(text);
  return {text.data(), text.size()};
}

inline Field trimmed_field(const char* begin, const char* end) {
  // As signed bytes, all that may belong to a blank lie at or below the space.
  if (begin == end || (static_cast<signed char>(*begin) > ' ' && static_cast<signed char>(end[-1]) > ' '))
      [[likely]] {
    return {begin, static_cast<std::size_t>(end - begin)};
  }
  return trimmed_slowly(begin, end);
}

inline bool any_filled(const Field* begin, const Field* end) {
  while (begin != end && begin->size == 0) ++begin;
  return begin != end;
}

}  // namespace

RowScanner::RowScanner(std::string_view text, std::size_t begin, std::size_t stop, char delimiter)
    : text_(text), position_(begin), stop_(stop), delimiter_(delimiter), window_(first_window) {}

std::span<const Row> RowScanner::next() {
  row_count_ = 0;
  copies_.clear();
  while (row_count_ == 0 && position_ < stop_ && flaw_.kind == Flaw::none) scan_window();
  return {rows_.data(), row_count_};
}

void RowScanner::skip_flaw() {
  const std::size_t end = text_.find_first_of("\r\n", position_);
  position_ = end == std::string_view::npos ? text_.size() : end + 1;
  flaw_ = {};
}

void RowScanner::scan_window() {
  constexpr std::size_t slack = 80;
  const std::size_t from = position_;
  const std::string_view window = text_.substr(from, window_);
  if (marks_.size() < window.size() + slack) marks_ = Buffer<std::uint32_t>(window.size() + slack);
  auto [count, plain] = find_marks(window, delimiter_, marks_.data());
  if (from + window.size() == text_.size()) marks_[count++] = static_cast<std::uint32_t>(window.size());
  if (cells_.size() < count) {
    cells_ = Buffer<Field>(count + count / 4);
    rows_ = Buffer<Row>(cells_.size());
  }
  const std::uint32_t* last = marks_.data() + count;
  if (delimiter_ == ' ')
    plain ? split<true, true>(last) : split<true, false>(last);
  else
    plain ? split<false, true>(last) : split<false, false>(last);
  if (position_ - from >= window_ / 2 || position_ >= stop_ || flaw_.kind != Flaw::none) return;
  if (position_ == from && window_ > longest_line) flaw_ = {Flaw::long_line, window.data()};
  window_ = std::min(4 * window_, longest_line + 1);
}

// Every field passes through this one loop, whose state must stay in registers.
template <bool spaced, bool plain>
// NOLINTNEXTLINE(readability-function-cognitive-complexity)
void RowScanner::split(const std::uint32_t* last) {
  const char* const base = text_.data() + position_;
  const char* const end = text_.data() + text_.size();
  const char* const stop = text_.data() + stop_;
  const char delimiter = delimiter_;
  const char* line = base;
  const char* field = base;
  Field* first = cells_.data();
  Field* cell = first;
  Row* row = rows_.data();
  bool quoted = false;  // The field's cell is already written.
  for (const std::uint32_t* mark = marks_.data(); mark != last; ++mark) {
    const char* const at = base + *mark;
    const char letter = *at;
    const bool divides = letter == delimiter || (spaced && !plain && letter == '\t');
    if (plain || divides || letter == '\n' || letter == '\r' || at == end) [[likely]] {
      if (!quoted && (!spaced || at != field))
        *cell++ = plain ? Field{field, static_cast<std::size_t>(at - field)} : trimmed_field(field, at);
      quoted = false;
      field = at + 1;
      if (divides) [[likely]]
        continue;
      if (static_cast<std::size_t>(cell - first) > most_columns) break;
      if (any_filled(first, cell)) *row++ = {line, first, static_cast<std::size_t>(cell - first)};
      first = cell;
      line = std::min(field, end);
      if (line >= stop) break;
    } else if (letter == '"' &&
               (at == field || (!quoted && *field <= ' ' && trimmed_field(field, at).size == 0))) {
      const Quoted found = close_quote(mark, last);
      if (found.close == nullptr) break;
      mark = found.close;
      const Field inside = trimmed_field(at + 1, base + *mark);
      *cell++ = found.escapes ? unescaped(inside) : inside;
      quoted = true;
    } else if (letter == '\0') {
      flaw_ = {Flaw::zero_byte, at};
      break;
    }
  }
  if (static_cast<std::size_t>(cell - first) > most_columns) flaw_ = {Flaw::many_columns, line};
  row_count_ = row - rows_.data();
  position_ = line - text_.data();
}

inline RowScanner::Quoted RowScanner::close_quote(const std::uint32_t* open, const std::uint32_t* last) {
  const char* const base = text_.data() + position_;
  const char* const end = text_.data() + text_.size();
  bool escapes = false;
  bool lines = false;
  for (const std::uint32_t* mark = open + 1; mark != last; ++mark) {
    const char* at = base + *mark;
    if (*at == '\0') {
      flaw_ = at == end ? Flaw{Flaw::open_quote, base + *open} : Flaw{Flaw::zero_byte, at};
      return {};
    }
    lines = lines || *at == '\n' || *at == '\r';
    if (*at++ != '"') continue;
    if (*at == '"') {
      escapes = true;
      if (++mark == last) break;
      continue;
    }
    while (*at != delimiter_ && delimiter_ != ' ' && (*at == ' ' || *at == '\t')) ++at;
    if (*at == delimiter_ || *at == '\n' || *at == '\r' || *at == '\t' || at == end) return {mark, escapes};
    flaw_ = {lines ? Flaw::open_quote : Flaw::text_after_quote, base + *open};
    return {};
  }
  if (window_ > longest_line && lines && *open < first_window) flaw_ = {Flaw::open_quote, base + *open};
  return {};
}

Field RowScanner::unescaped(Field field) {
  std::string& copy = copies_.emplace_back();
  for (std::size_t i = 0; i < field.size; i += field.data[i] == '"' ? 2 : 1) copy += field.data[i];
  const std::size_t size = copy.size();
  copy.resize(size + 16);
  return {copy.data(), size};
}

}  // namespace matchbench
