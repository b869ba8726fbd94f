// Words as people spell them: in any case, with any spacing.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace matchbench {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Without the spaces around it, no-break and zero-width ones included.
std::string_view trimmed(std::string_view text);

/// `text` in another encoding, by iconv's names; nothing if it is not valid in its own.
std::optional<std::string> converted(std::string_view text, const char* from, const char* to);
bool is_utf8(std::string_view text);

/// In lower case, with each run of spaces as one.
std::string folded(std::string_view text);

/// A column's name as lower-case words joined by `_`: `Probe ID` and `probeId` give `probe_id`.
std::string snake_case(std::string_view name);
/// What two spellings of one column's name share: `probeid`.
std::string name_key(std::string_view name);

inline bool among(std::string_view word, std::span<const std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// 1/0, true/false, yes/no, genuine/impostor, target/nontarget and the like.
std::optional<bool> parse_truth(std::string_view text);

/// A user's text in backquotes for a message, cut short if it is long.
std::string shown(std::string_view text);

}  // namespace matchbench
