#include "base/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace matchbench {
namespace {

/// Characters, not bytes, so that the underline sits below accented text.
std::size_t characters(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

std::string quoted_line(const Location& where) {
  constexpr std::size_t context = 80;
  const std::size_t at = std::min(std::max<std::size_t>(where.column, 1) - 1, where.text.size());
  const std::size_t from = at - std::min(at, context);
  std::string shown = where.text.substr(from, 2 * context);
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < ' '; }, ' ');
  std::string text = "\n   | " + shown;
  if (where.column == 0) return text;
  const std::string_view line = shown;
  return text + "\n   | " + std::string(characters(line.substr(0, at - from)), ' ') +
         std::string(std::max<std::size_t>(characters(line.substr(at - from, where.width)), 1), '^');
}

std::string render(std::string_view cause, const Location& where, std::string_view help) {
  std::string text = fmt::format("error: {}", cause);
  if (!where.file.empty()) text += "\n  --> " + where.file;
  if (where.line != 0) text += fmt::format(":{}", where.line);
  if (where.column != 0) text += fmt::format(":{}", where.column);
  if (!where.text.empty()) text += quoted_line(where);
  if (!help.empty()) text += fmt::format("\n  help: {}", help);
  return text;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto fold = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t swapped = diagonal + (fold(letter) == fold(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({swapped, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

InputError::InputError(std::string_view cause, const Location& where, std::string_view help)
    : std::runtime_error(render(cause, where, help)),
      parts_(std::make_shared<Parts>(Parts{std::string(cause), where, std::string(help)})) {}

std::string suggestion(std::string_view typed, std::span<const std::string> known) {
  constexpr std::size_t longest_compared = 100;
  constexpr std::size_t most_listed = 16;
  if (known.empty()) return "there are none to choose from";
  const auto distance = [&](std::string_view name) {
    return edit_distance(typed.substr(0, longest_compared), name.substr(0, longest_compared));
  };
  const auto& nearest = *std::ranges::min_element(known, {}, distance);
  if (distance(nearest) <= (typed.size() + 1) / 3) return fmt::format("did you mean `{}`?", nearest);
  std::string list;
  for (const auto& name : known.first(std::min(known.size(), most_listed))) {
    list += fmt::format("{}`{}`", list.empty() ? "" : ", ", name);
  }
  return "choose from " + list + (known.size() > most_listed ? ", ..." : "");
}

}  // namespace matchbench
