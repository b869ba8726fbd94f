#include "formats/detection/description.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.hpp"
#include "dataset/words.hpp"

namespace matchbench {
namespace {

struct RoleName {
  ColumnRole role;
  const char* key;  ///< In `names`.
  const char* words;
};
constexpr auto role_names = std::to_array<RoleName>({
    {ColumnRole::probe_id, "probe_id", "probe"},
    {ColumnRole::reference_id, "reference_id", "reference"},
    {ColumnRole::probe_subject, "probe_subject", "probe subject"},
    {ColumnRole::reference_subject, "reference_subject", "reference subject"},
    {ColumnRole::pair_id, "pair_id", "pair"},
    {ColumnRole::return_code, "return_code", "failures"},
    {ColumnRole::truth, "mated", "truth"},
});

std::string listed(const ColumnList& columns, bool headed) {
  constexpr std::size_t most = 8;
  std::vector<std::string> names;
  for (const Column* column : std::span(columns).first(std::min(columns.size(), most))) {
    names.push_back(headed && !column->name.empty() ? shown(column->name)
                                                    : fmt::format("column {}", column->index + 1));
  }
  return join(names, ", ") +
         (columns.size() > most ? fmt::format(" and {} more", columns.size() - most) : "");
}

}  // namespace

std::string describe_columns(const Reading& table, const ColumnList& scores) {
  std::vector<std::string> parts;
  const auto add = [&](const std::string& words, const ColumnList& columns) {
    if (!columns.empty()) parts.push_back(words + ' ' + listed(columns, table.sheet.headed));
  };
  for (const auto& [role, key, words] : role_names) add(std::string(words) + " from", table.all(role));
  if (const Column* truth = table.find(ColumnRole::truth); truth != nullptr && !truth->mated_values.empty())
    parts.back() += fmt::format(" ({} is mated)", shown(join(truth->mated_values, "` or `")));
  add("scores from", scores);
  add("attacks from", table.all(ColumnRole::attack));
  for (const auto& filter : table.filters) {
    if (filter.keep) add("rows by", {&table.columns[filter.column]});
  }
  const auto unused = columns_where(table.columns, [&](const Column& column) {
    constexpr std::array optional{ColumnRole::none, ColumnRole::score, ColumnRole::possible_score,
                                  ColumnRole::system};
    return std::ranges::count(optional, column.role) != 0 && std::ranges::count(scores, &column) == 0 &&
           !table.is_filtered_by(column);
  });
  return join(parts, ", ") + (unused.empty() ? "" : "; not used: " + listed(unused, table.sheet.headed));
}

void state_reading(const Reading& reading, ScoresRequest& request) {
  if (request.format.empty() && reading.shape == Reading::matrix) request.format = "matrix";
  if (request.format.empty() && reading.shape == Reading::values) request.format = "list";
  if (request.format.empty() && (reading.shape == Reading::lfw || reading.shape == Reading::scored_lfw))
    request.format = "lfw";
  if (reading.shape != Reading::rows) return;
  if (!reading.sheet.headed) {
    request.header = reading.sheet.names;
    if (!reading.has(ColumnRole::truth))
      std::ranges::replace(request.header, std::string("mated"), std::string("-"));
  }
  for (const auto& [role, key, words] : role_names) {
    const Column* column = reading.find(role);
    // With one column stated as the truth, there would be no conflict with another to omit.
    if (column == nullptr || (role == ColumnRole::truth && request.omit_conflicts)) continue;
    const std::string name =
        name_key(column->name).empty() ? std::to_string(column->index + 1) : column->name;
    if (!column->mated_values.empty())
      request.mated_if[name] = column->mated_values;
    else if (name_key(name) != name_key(key))
      request.names[key] = name;
  }
}

}  // namespace matchbench
