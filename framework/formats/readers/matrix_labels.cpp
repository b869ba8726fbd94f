#include "formats/readers/matrix_labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "dataset/words.hpp"
#include "formats/context.hpp"
#include "formats/detection/vocabulary.hpp"

namespace matchbench {

MatrixColumns matrix_columns(const Sheet& sheet) {
  const auto& names = sheet.names;
  constexpr auto remarks =
      std::to_array<std::string_view>({"remark", "remarks", "note", "notes", "comment", "comments"});
  std::size_t last = names.size() - 1;
  if (last > 1 && among(name_key(names[last]), remarks)) --last;
  const bool numbered = names[0].empty() || is_bookkeeping_name(names[0]);
  if (last > 1 && numbered && is_label_name(names[1])) return {1, 2, last - 1};
  if (!numbered && !is_label_name(names[0]) && is_label_name(names[last])) return {last, 0, last};
  return {0, 1, last};
}

void refuse_stray_column(std::span<const std::string> columns, const Labels& rows, const Sheet& sheet) {
  const std::set<std::string_view> of_rows(rows.names.begin(), rows.names.end());
  const std::set<std::string_view> of_columns(columns.begin(), columns.end());
  for (const std::string_view name : columns) {
    if (of_rows.contains(name)) continue;
    if (is_label_name(name) || is_bookkeeping_name(name)) {
      throw InputError(fmt::format("column {} of the matrix seems not to hold scores", shown(name)),
                       sheet.locate_header(), "keep only the rows' labels and a column for each reference");
    }
    const auto stem = name.substr(0, name.size() - 2);
    if (name.ends_with(".1") && of_rows.contains(stem) && of_columns.contains(stem)) {
      throw InputError(
          fmt::format("{} may be a second {}, as pandas and R rename it", shown(name), shown(stem)),
          sheet.locate_header(), "give a subject's columns one label, or rename this one");
    }
  }
}

void spell_as_rows(std::span<std::string> columns, const Labels& rows, const Sheet& sheet,
                   InputContext& context) {
  const std::set<std::string> of_columns(columns.begin(), columns.end());
  const std::set<std::string_view> of_rows(rows.names.begin(), rows.names.end());
  std::multimap<std::string, std::string_view> unmatched;
  for (const auto& name : rows.names) {
    if (!of_columns.contains(name)) unmatched.emplace(folded(name), name);
  }
  bool warned = false;
  for (auto& name : columns) {
    if (of_rows.contains(name)) continue;
    std::string key = folded(name);
    if (!unmatched.contains(key) && name.starts_with('X') &&
        std::isdigit(static_cast<unsigned char>(name[1])) != 0)
      key.erase(0, 1);
    if (unmatched.count(key) != 1) continue;
    const std::string_view spelling = unmatched.find(key)->second;
    if (!std::exchange(warned, true)) {
      add_once(context.warnings, fmt::format("In {}, column {} is taken for row {}, and likewise any others.",
                                             shown_file(sheet.file->path()), shown(name), shown(spelling)));
    }
    name = spelling;
  }
}

}  // namespace matchbench
