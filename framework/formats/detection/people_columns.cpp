#include "formats/detection/people_columns.hpp"

#include <array>
#include <string>

namespace matchbench {

std::optional<std::size_t> column_called(const Table& table, std::span<const std::string_view> names) {
  for (const auto name : names) {
    if (const auto column = table.find(name)) return column;
    const std::string plural = name.ends_with("ty") ? std::string(name.substr(0, name.size() - 1)) + "ies"
                                                    : std::string(name) + (name.ends_with('s') ? "es" : "s");
    if (const auto column = name.empty() ? std::nullopt : table.find(plural)) return column;
  }
  return std::nullopt;
}

std::optional<std::size_t> label_column(const Table& table) {
  constexpr auto names =
      std::to_array<std::string_view>({"pid", "spk", "name", "id", "label", "y", "target", "class", "arr1"});
  for (const auto& name : names) {
    const auto column = column_called(table, {&name, 1});
    const std::size_t values = column ? table.ids(*column).names.size() : 0;
    if (values > 2 && values < table.rows()) return column;
  }
  return std::nullopt;
}

}  // namespace matchbench
