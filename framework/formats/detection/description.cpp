#include "formats/detection/description.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "dataset/words.hpp"

namespace matchbench {
namespace {

struct ColumnRole {
  std::string key, words;
  std::size_t column;
};

std::vector<ColumnRole> single_roles(const Roles& roles) {
  std::vector<ColumnRole> all;
  const auto add = [&](const char* key, const char* words, std::optional<std::size_t> column) {
    if (column) all.push_back({key, words, *column});
  };
  add("probe_id", "probe", roles.sides[0].id);
  add("reference_id", "reference", roles.sides[1].id);
  add("probe_subject", "probe subject", roles.sides[0].subject);
  add("reference_subject", "reference subject", roles.sides[1].subject);
  add("pair_id", "pair", roles.pair_id);
  add("return_code", "failures", roles.status);
  if (!roles.truths.empty()) add("mated", "truth", roles.truths[0].column);
  return all;
}

/// What a key would call a column.
std::string name_of(const Sheet& sheet, std::size_t column) {
  return name_key(sheet.names[column]).empty() ? std::to_string(column + 1) : sheet.names[column];
}

}  // namespace

std::string describe_columns(const Reading& reading, std::span<const std::size_t> scores) {
  const Sheet& sheet = reading.sheet;
  const Roles& roles = reading.roles;
  const auto listed = [&](std::span<const std::size_t> columns) {
    constexpr std::size_t most = 8;
    std::vector<std::string> names;
    for (const auto column : columns.first(std::min(columns.size(), most))) {
      const bool named = sheet.headed && !sheet.names[column].empty();
      names.push_back(named ? shown(sheet.names[column]) : fmt::format("column {}", column + 1));
    }
    return join(names, ", ") +
           (columns.size() > most ? fmt::format(" and {} more", columns.size() - most) : "");
  };
  std::vector<std::string> parts;
  for (const auto& role : single_roles(roles))
    parts.push_back(role.words + " from " + listed({&role.column, 1}));
  if (!roles.truths.empty() && !roles.truths[0].mated_value.empty())
    parts.back() += fmt::format(" ({} is mated)", shown(roles.truths[0].mated_value));
  if (!scores.empty()) parts.push_back("scores from " + listed(scores));
  for (const auto& attack : roles.attacks) parts.push_back("attacks from " + listed({&attack.column, 1}));
  for (const auto& filter : roles.filters) {
    if (filter.keep) parts.push_back("rows by " + listed({&filter.column, 1}));
  }
  std::vector<std::size_t> unused = roles.unused;
  for (const auto& columns : {roles.scores, roles.systems})
    unused.insert(unused.end(), columns.begin(), columns.end());
  std::erase_if(unused, [&](std::size_t column) {
    return std::ranges::count(scores, column) +
               std::ranges::count(roles.filters, column, &RowFilter::column) !=
           0;
  });
  std::ranges::sort(unused);
  return join(parts, ", ") + (unused.empty() ? "" : "; not used: " + listed(unused));
}

void state_reading(const Reading& reading, ScoresRequest& request) {
  const Sheet& sheet = reading.sheet;
  if (request.format.empty() && reading.shape == Reading::matrix) request.format = "matrix";
  if (request.format.empty() && reading.shape == Reading::values) request.format = "list";
  if (request.format.empty() && reading.shape == Reading::lfw) request.format = "lfw";
  if (reading.shape != Reading::rows) return;
  if (!sheet.headed) {
    request.header = sheet.names;
    if (reading.roles.truths.empty())
      std::ranges::replace(request.header, std::string("mated"), std::string("-"));
  }
  for (const auto& role : single_roles(reading.roles)) {
    const std::string name = name_of(sheet, role.column);
    const std::string& value = role.key == "mated" ? reading.roles.truths[0].mated_value : "";
    // With one column stated as the truth, there would be no conflict with another to omit.
    if (role.key == "mated" && request.omit_conflicts) continue;
    if (!value.empty())
      request.mated_if[name] = value;
    else if (name_key(name) != name_key(role.key))
      request.names[role.key] = name;
  }
}

}  // namespace matchbench
