// What reading the inputs has to tell the user.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "dataset/words.hpp"

namespace matchbench {

struct Notes {
  std::vector<std::string> remarks;  ///< What was understood, and what was left out with its count.
  std::vector<std::string> warnings;
};

inline void add_once(std::vector<std::string>& texts, std::string text) {
  if (std::ranges::count(texts, text) == 0) texts.push_back(std::move(text));
}

/// A file's name without its folders, in backquotes, for remarks.
inline std::string shown_file(std::string_view path) { return shown(path.substr(path.rfind('/') + 1)); }

/// Advice as an experiment's key and as eval's flag: "`labels: subjects` (`--labels subjects`)".
std::string setting(std::string_view key, std::string_view value);
/// Likewise for an entry of a map: "`omit: {label: -1}` (`--omit label=-1`)".
std::string setting(std::string_view key, std::string_view name, std::string_view value);
/// Likewise for several entries.
std::string settings(std::string_view key, const std::vector<std::pair<std::string, std::string>>& entries);
/// Likewise for a list: "`header: [mated, score]` (`--header mated,score`)".
std::string list_setting(std::string_view key, std::span<const std::string> values);
/// Likewise for a list whose flag is given once for each value: "`ignore: [a, b]` (`--ignore a --ignore b`)".
std::string repeated_setting(std::string_view key, std::span<const std::string> values);
std::string repeated_setting(std::string_view key, std::string_view name,
                             std::span<const std::string> values);
/// Two of the above as one.
std::string together(std::string_view first, std::string_view second);
/// Their parts, for advice whose key and flag differ.
std::string as_key(std::string_view key, std::string_view name, std::string_view value);
std::string as_flag(std::string_view key, std::string_view argument);
std::string both_ways(std::string_view key, std::string_view flag);
/// Quoted as a shell needs it.
std::string in_shell(std::string_view text);

/// Joins the remedies that are not empty, as alternatives.
std::string either(std::vector<std::string> remedies);

}  // namespace matchbench
