// Words as people spell them: in any case, with any spacing.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace matchbench {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Without the spaces around it, no-break and zero-width ones included.
std::string_view trimmed(std::string_view text);

/// Nothing if `text` is not UTF-16.
std::optional<std::string> from_utf16(std::string_view text);
bool is_utf8(std::string_view text);

/// Trimmed, in lower case and one Unicode form, with each run of spaces as one.
std::string folded(std::string_view text);

/// A column's name as lower-case words joined by `_`: `Probe ID` and `probeId` give `probe_id`.
std::string snake_case(std::string_view name);
/// Those words.
std::vector<std::string> words_of(std::string_view name);
/// What two spellings of one column's name share: `probeid`.
std::string name_key(std::string_view name);

inline bool among(std::string_view word, std::span<const std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// The trimmed texts between commas.
std::vector<std::string> split_at_commas(std::string_view text);

/// 1/0, true/false, yes/no, genuine/impostor, target/nontarget and the like.
std::optional<bool> parse_truth(std::string_view text);

/// Whether it ends in an extension.
bool is_file_name(std::string_view text);

/// A user's text in backquotes for a message, cut short if it is long.
std::string shown(std::string_view text);

}  // namespace matchbench
