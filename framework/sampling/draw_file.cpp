// Any row may be deleted before the file comes back, so every row names the strata that were drawn.
#include "sampling/draw_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "base/text.hpp"
#include "matchbench/rate.hpp"

namespace matchbench::sampling {
namespace {

/// Of more strata than this, a row names those from its own on, so the file grows only with its rows.
constexpr std::size_t strata_in_a_row = 24;
constexpr std::string_view between_strata = " / ";
constexpr std::string_view after_size = " in ";

/// For each stratum that was drawn, a cell such as `120 in race=a / 40 in race=b`.
std::map<std::uint32_t, std::string> drawn_strata_cells(const Population& population,
                                                        std::span<const mb_pick> picks) {
  std::map<std::uint32_t, std::string> cells;
  for (const mb_pick& pick : picks) cells[population.units.strata[pick.unit]];
  std::vector<std::string> entries;
  for (const auto& [place, cell] : cells) {
    const Stratum& stratum = population.strata[place];
    entries.push_back(
        fmt::format("{}{}{}", stratum.size, after_size, boost::replace_all_copy(stratum.name, "/", "%2F")));
  }
  for (auto& [place, cell] : cells) {
    cell =
        csv_text(join(std::span(entries).first(std::min(entries.size(), strata_in_a_row)), between_strata));
    if (entries.size() > strata_in_a_row) std::ranges::rotate(entries, entries.begin() + 1);
  }
  return cells;
}

}  // namespace

std::string draw_csv(const Frame& frame, const Population& population,
                     std::span<const std::vector<double>> drawn_from, std::span<const mb_pick> picks) {
  const bool stratified = population.strata.size() > 1;
  const auto cells = drawn_strata_cells(population, picks);
  std::string text = "stratum";
  for (const auto& stage : frame.stages) text += ',' + csv_text(stage);
  for (const auto& stage : std::span(frame.stages).last(drawn_from.size()))
    text += ',' + csv_text(stage + "_of");
  text += stratified ? ",weight,frame_size,drawn_strata\n" : ",weight\n";
  for (const mb_pick& pick : picks) {
    const std::uint32_t stratum = population.units.strata[pick.unit];
    text += csv_text(population.strata[stratum].name);
    for (const Labels& ids : frame.ids) text += ',' + csv_text(ids[pick.unit]);
    for (const auto& counts : drawn_from) text += ',' + csv_number(counts[pick.unit]);
    text += ',' + csv_number(pick.weight);
    text += stratified ? fmt::format(",{},{}\n", population.units.size(), cells.at(stratum)) : "\n";
  }
  return text;
}

DrawRecord read_draw_record(const Table& table) {
  const auto column = table.find("drawn_strata");
  if (!column) return {};
  DrawRecord record;
  std::map<std::string, double> sizes;
  const Labels cells = table.ids(*column);
  for (std::size_t row = 0, unseen = 0; row < table.rows(); ++row) {
    // Codes count up as cells first appear. A row that was added by hand may have an empty one.
    if (cells.codes[row] < unseen) continue;
    ++unseen;
    for (std::string_view rest = cells[row]; !rest.empty();) {
      const auto entry = rest.substr(0, rest.find(between_strata));
      rest.remove_prefix(std::min(rest.size(), entry.size() + between_strata.size()));
      const auto name = entry.find(after_size);
      const auto size = mb::parse_number<double>(entry.substr(0, name));
      if (name == std::string_view::npos || !size) {
        throw InputError("`drawn_strata` is not as the draw wrote it", table.where(row, *column),
                         "copy this cell from the draw's file again");
      }
      sizes[boost::replace_all_copy(std::string(entry.substr(name + after_size.size())), "%2F", "/")] = *size;
      record.frame_size = table.number(row, table.column("frame_size"));
    }
  }
  for (const auto& [name, size] : sizes) record.strata.push_back({name, size / record.frame_size, size});
  return record;
}

}  // namespace matchbench::sampling
