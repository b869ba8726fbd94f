#include "sampling/frame.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

#include "base/lists.hpp"
#include "base/results/cohort_key.hpp"
#include "base/text.hpp"
#include "dataset/words.hpp"
#include "sampling/stratum_names.hpp"

namespace matchbench::sampling {
namespace {

/// A spreadsheet's last row of sums would count as one more unit.
void refuse_row_of_sums(const Table& table) {
  const std::size_t last = table.rows() - 1;
  if (!name_key(table.text(last, 0)).ends_with("total")) return;
  throw InputError("this row looks like the sum of the others", table.where(last), "remove it");
}

void measure_strata(Population& population) {
  const Units& units = population.units;
  auto& strata = population.strata;
  for (const auto stratum : units.strata) ++strata[stratum].size;
  for (Stratum& stratum : strata) stratum.share = stratum.size / static_cast<double>(units.size());
  if (units.values.empty()) return;
  population.is_rate =
      std::ranges::all_of(units.values, [](double value) { return value >= 0 && value <= 1; });
  for (Stratum& stratum : strata) stratum.mean = stratum.variance = 0;
  for (std::size_t unit = 0; unit < units.size(); ++unit)
    strata[units.strata[unit]].mean += units.values[unit];
  for (Stratum& stratum : strata) stratum.mean /= stratum.size;
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    Stratum& stratum = strata[units.strata[unit]];
    stratum.variance += std::pow(units.values[unit] - stratum.mean, 2) / stratum.size;
  }
}

/// The least and the most units of the sites of one class.
using SizeClass = std::pair<double, double>;

/// One class, unless the sizes' standard deviation exceeds their mean; then each spans a factor of four.
std::vector<SizeClass> size_classes(std::vector<double> sizes) {
  std::ranges::sort(sizes, std::greater{});
  const double total = std::accumulate(sizes.begin(), sizes.end(), 0.0);
  const double squares = std::inner_product(sizes.begin(), sizes.end(), sizes.begin(), 0.0);
  const bool uneven = static_cast<double>(sizes.size()) * squares > 2 * total * total;
  std::vector<SizeClass> classes;
  for (const double size : sizes) {
    if (classes.empty() || (uneven && 4 * size <= classes.back().second)) classes.emplace_back(size, size);
    classes.back().first = size;
  }
  return classes;
}

}  // namespace

void stratify_by_site_size(Population& population, const std::string& site, Output& output) {
  Units& units = population.units;
  std::vector<std::map<std::uint32_t, double>> sites(population.strata.size());
  for (std::size_t unit = 0; unit < units.size(); ++unit)
    ++sites[units.strata[unit]][units.clusters[0][unit]];
  std::vector<Stratum> strata;
  std::vector<std::uint32_t> stratum_of_site(units.size());
  for (std::size_t k = 0; k < sites.size(); ++k) {
    const auto sizes = sites[k] | std::views::values;
    const auto classes = size_classes({sizes.begin(), sizes.end()});
    for (const auto& [least, most] : classes) {
      Stratum part = population.strata[k];
      if (classes.size() > 1) {
        const CohortKey size_class{{{site + "_size", fmt::format("{}-{}", least, most)}}};
        part.name = CohortKey::parse(part.name).joined(size_class).name();
      }
      part.size = 0;
      for (const auto& [code, size] : sites[k]) {
        if (size < least || size > most) continue;
        stratum_of_site[code] = static_cast<std::uint32_t>(strata.size());
        part.size += size;
      }
      part.share = part.size / static_cast<double>(units.size());
      strata.push_back(std::move(part));
    }
  }
  if (strata.size() == population.strata.size()) return;
  output.remark(
      fmt::format("one `{}` may be many times another's size, so their sizes are strata too.", site));
  population.strata = std::move(strata);
  for (std::size_t unit = 0; unit < units.size(); ++unit)
    units.strata[unit] = stratum_of_site[units.clusters[0][unit]];
}

Labels read_attribute(const Table& table, const AttributeName& attribute, const std::vector<Banding>& bands,
                      Output& output) {
  const auto band = std::ranges::find(bands, attribute.name, &Banding::name);
  if (band == bands.end() || !table.find(band->of.name))
    return table.labels(table.column(attribute.name, attribute.where), output.results.warnings);
  return banded(*band, table.ids(table.column(band->of.name, band->of.where)));
}

std::vector<double> read_outcomes(const Table& table, const AttributeName& column,
                                  const std::vector<bool>& skipped) {
  refuse_row_of_sums(table);
  const std::size_t place = table.column(column.name, column.where);
  std::vector<double> values(table.rows());
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!skipped.empty() && skipped[row]) continue;
    const std::string_view text = table.text(row, place);
    const bool word = !text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0;
    const auto flag = word ? table.flag(row, place) : std::nullopt;
    if (word && !flag) {
      throw InputError(fmt::format("`{}` is not an outcome", text), table.where(row, place),
                       "write a number, or 1 and 0, yes and no, or true and false");
    }
    values[row] = flag ? static_cast<double>(*flag) : table.optional_number(row, place).value_or(undefined);
    if (!std::isfinite(values[row])) {
      throw InputError(fmt::format("`{}` holds no finite number here", column.name), table.where(row, place),
                       "fill it in; removing the row instead assumes that it is missing at random");
    }
  }
  return values;
}

Labels read_names(const Table& table, const AttributeName& column) {
  const std::size_t place = table.column(column.name, column.where);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (table.text(row, place).empty())
      throw InputError(fmt::format("`{}` is empty here", column.name), table.where(row, place));
  }
  return table.ids(place);
}

Frame make_frame(const Labels& strata, std::vector<std::string> stages, std::vector<Labels> ids,
                 std::vector<double> values) {
  Frame frame{.stages = std::move(stages), .ids = std::move(ids)};
  for (const auto& name : strata.names) frame.population.strata.push_back({.name = name, .size = 0});
  Units& units = frame.population.units;
  units.strata = strata.codes;
  units.values = std::move(values);
  for (const Labels& stage : frame.ids) {
    units.clusters.push_back(
        nested_codes(units.clusters.empty() ? units.strata : units.clusters.back(), stage.codes));
  }
  measure_strata(frame.population);
  return frame;
}

Frame read_frame(const FrameSpec& spec, const std::vector<Banding>& bands, Output& output) {
  std::vector<std::string> stages = names_of(spec.stages);
  const Table table(spec.file, spec.where, stages);
  refuse_row_of_sums(table);
  std::vector<Labels> columns;
  for (const auto& attribute : spec.by) columns.push_back(read_attribute(table, attribute, bands, output));
  Labels strata = crossed_strata(spec.by, columns, table.rows());
  std::vector<Labels> ids;
  std::vector<std::uint32_t> unit_of(table.rows());
  for (const auto& stage : spec.stages)
    unit_of = nested_codes(unit_of, ids.emplace_back(read_names(table, stage)).codes);
  const auto outcomes = spec.outcome ? read_outcomes(table, *spec.outcome) : std::vector<double>{};

  std::vector<std::uint32_t> first_rows;
  for (std::uint32_t row = 0; row < table.rows(); ++row) {
    if (unit_of[row] == first_rows.size()) first_rows.push_back(row);
    const std::uint32_t first = first_rows[unit_of[row]];
    if (strata.codes[row] == strata.codes[first]) continue;
    throw InputError(fmt::format("{} `{}` is in stratum `{}` here, but in `{}` on line {}", stages.back(),
                                 ids.back()[row], strata[row], strata[first], table.where(first).line),
                     table.where(row), "a unit is drawn from one stratum; correct one of the rows");
  }
  std::vector<double> values(outcomes.empty() ? 0 : first_rows.size());
  std::vector<double> counts(values.size());
  for (std::size_t row = 0; row < outcomes.size(); ++row) {
    values[unit_of[row]] += (outcomes[row] - values[unit_of[row]]) / ++counts[unit_of[row]];
  }
  if (first_rows.size() < table.rows()) {
    output.remark(fmt::format("the frame's {} rows hold {} units, told apart by `{}`.",
                              with_commas(table.rows()), with_commas(first_rows.size()), stages.back()));
  }
  for (Labels& stage : ids) stage = stage.subset(first_rows);
  return make_frame(strata.subset(first_rows), std::move(stages), std::move(ids), std::move(values));
}

}  // namespace matchbench::sampling
