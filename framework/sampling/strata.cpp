#include "sampling/strata.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "dataset/words.hpp"
#include "sampling/frame.hpp"
#include "sampling/stratum_names.hpp"

namespace matchbench::sampling {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();
constexpr double share_rounding = 0.005;

/// The numeric columns of the `strata` table.
struct StrataColumn {
  const char* name;
  double Stratum::*member;
  double min, max;
  bool whole;
  const char* expected;
};

constexpr std::array strata_columns{
    StrataColumn{"share", &Stratum::share, 0, 1, false, "from 0 to 1, such as 0.25 or 25%"},
    StrataColumn{"size", &Stratum::size, 0, 1e12, true, "a whole number up to 10^12"},
    StrataColumn{"mean", &Stratum::mean, -1e100, 1e100, false, "a finite number"},
    StrataColumn{"rate", &Stratum::mean, 0, 1, false, "from 0 to 1, such as 0.87 or 87%"},
    StrataColumn{"variance", &Stratum::variance, 0, 1e50, false, "0 or more"},
    StrataColumn{"cost", &Stratum::cost, 1e-9, 1e15, false, "above 0"},
    StrataColumn{"sites", &Stratum::clusters, 1, 1e12, true, "a whole number from 1"}};

/// The column `stratum`; else one for each attribute of `by`; else those that are not figures, and of
/// those only the ones before the figures, if there are any.
std::vector<AttributeName> naming_columns(const Table& table, const std::vector<AttributeName>& by) {
  if (table.find("stratum")) return {{"stratum"}};
  const auto present = [&](const AttributeName& attribute) { return table.find(attribute.name).has_value(); };
  if (!by.empty() && std::ranges::all_of(by, present)) return by;
  std::set<std::size_t> figures;
  for (const auto& column : strata_columns) {
    if (const auto place = table.find(column.name)) figures.insert(*place);
  }
  std::vector<AttributeName> others;
  for (std::size_t place = 0; place < table.columns().size(); ++place) {
    if (figures.contains(place) && !others.empty()) break;
    if (!figures.contains(place)) others.push_back({table.columns()[place]});
  }
  return others.empty() ? std::vector<AttributeName>{{"stratum"}} : others;
}

std::vector<Stratum> named_strata(const Table& table, const std::vector<AttributeName>& attributes) {
  if (table.rows() > most_strata) {
    throw InputError(fmt::format("a design takes at most {} strata", most_strata), table.where(most_strata));
  }
  const auto by = naming_columns(table, attributes);
  std::vector<Labels> columns;
  for (const auto& attribute : by) {
    const bool bare = attribute.name == "stratum";
    columns.push_back(bare ? read_names(table, attribute) : table.ids(table.column(attribute.name)));
  }
  const bool known = !attributes.empty() && attributes[0].name == by[0].name;
  const Labels names = (known ? crossed_strata : typed_strata)(by, columns, table.rows());
  std::vector<Stratum> strata;
  std::set<std::string> seen;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (!seen.insert(folded(names[row])).second)
      throw InputError(fmt::format("stratum `{}` is listed twice", names[row]), table.where(row));
    const std::string first = folded(columns.front()[row]);
    if ((first == "all" || first == "total") && table.rows() > 1) {
      throw InputError(fmt::format("`{}` looks like the sum of the strata", names[row]), table.where(row),
                       "remove or rename that row");
    }
    strata.push_back({names[row]});
  }
  return strata;
}

/// Makes shares from sizes, or checks that they sum to one.
void settle_shares(const Table& table, std::vector<Stratum>& strata) {
  const bool sized = table.find("size").has_value();
  const double total = total_of(strata, sized ? &Stratum::size : &Stratum::share);
  if (total == 0) throw InputError("every stratum is empty", table.header());
  if (!sized && std::abs(total - 1) > share_rounding) {
    throw InputError(fmt::format("the shares sum to {:.6g}, not to 1", total), table.header(),
                     "correct them, or give each stratum's `size`");
  }
  for (std::size_t row = 0; row < strata.size(); ++row) {
    Stratum& stratum = strata[row];
    const double share = (sized ? stratum.size : stratum.share) / total;
    if (std::abs(share - stratum.share) > share_rounding * 1.01) {
      throw InputError(fmt::format("stratum `{}` has a share of {}, but its size makes it {:.4g}",
                                   stratum.name, stratum.share, share),
                       table.where(row), "keep one of the two columns");
    }
    stratum.share = share;
  }
}

/// Gives each stratum its part of the population, in whole units that add up to it.
void settle_sizes(const DesignSpec& spec, std::vector<Stratum>& strata) {
  if (const double total = total_of(strata, &Stratum::size); !std::isnan(total)) {
    if (spec.population.value_or(total) == total) return;
    throw InputError(fmt::format("the {} holds {} units", spec.frame ? "frame" : "`strata` table", total),
                     spec.population_where, "remove `population`");
  }
  if (spec.population && std::isnan(strata[0].share)) {
    throw InputError("the strata have no `share` to divide the population by", spec.population_where,
                     "give the `strata` table a column `size` in place of `population`");
  }
  double share = 0;
  double placed = 0;
  for (Stratum& stratum : strata) {
    share += stratum.share;
    stratum.size = spec.population ? std::round(share * *spec.population) - placed : endless;
    placed += stratum.size;
    if (stratum.size < 1) {
      throw InputError(fmt::format("stratum `{}` gets none of so small a population", stratum.name),
                       spec.population_where, "merge it with another stratum");
    }
  }
}

/// A pilot may well have missed a small group. It then gets the rate of no trials, 0.5, which is safe. But
/// where each side has a stratum that the other lacks, one is likelier misspelt, and `adopt` says so.
Population with_unseen_strata(Population pilot, const std::vector<Stratum>& strata, Output& output) {
  const auto wanted = [&](const Stratum& seen) { return place_of_stratum(strata, seen.name).has_value(); };
  if (!std::ranges::all_of(pilot.strata, wanted)) return pilot;
  for (const Stratum& stratum : strata) {
    if (place_of_stratum(pilot.strata, stratum.name)) continue;
    output.warn(fmt::format("the pilot has no one in `{}`, so the worst is assumed there: a rate of 0.5.",
                            stratum.name));
    pilot.strata.push_back({.name = stratum.name, .mean = 0.5, .variance = 0.25});
  }
  return pilot;
}

/// Takes from `source` what it knows of each stratum's outcome and cost. A source without strata speaks
/// for all of them.
void adopt(Population& population, const Population& source, const std::string& holder, const Location& where,
           bool with_names = false) {
  const bool single = source.strata.size() == 1 && source.strata[0].name == "all";
  for (Stratum& stratum : population.strata) {
    const Stratum& known =
        source.strata[single ? 0 : find_stratum(source.strata, stratum.name, holder, where)];
    if (!std::isnan(known.cost)) stratum.cost = known.cost;
    if (!std::isnan(known.clusters)) stratum.clusters = known.clusters;
    if (with_names && !single) stratum.name = known.name;
    if (std::isnan(known.variance)) continue;
    population.is_rate = source.is_rate;
    stratum.mean = known.mean;
    stratum.variance = known.variance;
    stratum.pair_variance = known.pair_variance;
  }
}

}  // namespace

bool has_mix(const Population& population) {
  return !population.strata.empty() && !std::isnan(population.strata[0].share);
}

std::vector<AttributeName> strata_attributes(const DesignSpec& spec) {
  if (spec.frame && !spec.frame->file.empty()) return spec.frame->by;
  return spec.pilot ? spec.pilot->by : std::vector<AttributeName>{};
}

Population read_strata(const DesignSpec& spec, bool needs_mix, Output& output) {
  if (spec.strata.empty()) return {};
  std::vector<std::string> expected{"stratum"};
  for (const auto& column : strata_columns) expected.emplace_back(column.name);
  const Table table(spec.strata, spec.strata_where, expected);
  Population typed{.is_rate = table.find("rate").has_value(),
                   .strata = named_strata(table, strata_attributes(spec))};
  for (const auto& [name, member, min, max, whole, range] : strata_columns) {
    const auto column = table.find(name);
    for (std::size_t row = 0; column && row < table.rows(); ++row) {
      const double value = typed.strata[row].*member = table.number(row, *column);
      if (value >= min && value <= max && (!whole || value == std::floor(value))) continue;
      throw InputError(fmt::format("the {} of stratum `{}` must be {}", name, typed.strata[row].name, range),
                       table.where(row, *column));
    }
  }
  if (typed.is_rate && !table.find("variance")) {
    for (Stratum& stratum : typed.strata) stratum.variance = stratum.mean * (1 - stratum.mean);
  }
  if (!std::isnan(typed.strata[0].variance) && (spec.pilot || spec.rate || spec.variance)) {
    throw InputError("both this table and the design say how the outcome varies", table.header(),
                     "drop the table's rates or variances, or the design's `pilot`, `rate` or `variance`");
  }
  const auto given = [&](const StrataColumn& column) { return table.find(column.name).has_value(); };
  if (table.find("share") || table.find("size")) {
    settle_shares(table, typed.strata);
  } else if ((needs_mix && !spec.frame && !spec.pilot) || !std::ranges::any_of(strata_columns, given)) {
    throw InputError("the strata have no `share` or `size` column", table.header(),
                     "give a column that name");
  } else if (needs_mix && !spec.frame) {
    output.warn("the `strata` table has no `share` or `size` column, so the pilot's own mix is assumed.");
  }
  return typed;
}

Population describe_population(const DesignSpec& spec, const Population& typed, const Population* frame,
                               const Population* pilot, Output& output) {
  Population population{.strata = {{.name = "all", .share = 1}}};
  if (frame != nullptr) {
    population = *frame;
    for (const Stratum& stratum : typed.strata) {
      if (stratum.share != 0 && stratum.name != "all")
        find_stratum(frame->strata, stratum.name, "the frame", spec.strata_where);
    }
    if (has_mix(typed)) {
      output.warn(
          "the plan and its weights are for the frame's mix of strata, not the table's. For an estimate of "
          "the table's mix, give `strata` but no `frame` to the entry with `collected`.");
    }
  } else if (has_mix(typed)) {
    population = typed;
    std::erase_if(population.strata, [](const Stratum& stratum) { return stratum.share == 0; });
  } else if (pilot != nullptr) {
    population.strata = pilot->strata;
  } else if (!typed.strata.empty()) {
    population = typed;
  }
  settle_sizes(spec, population.strata);

  if (pilot != nullptr && spec.pilot && !(spec.frame && spec.frame->file.empty())) {
    adopt(population, with_unseen_strata(*pilot, population.strata, output), "the pilot", spec.pilot->where,
          true);
  }
  if (!typed.strata.empty()) adopt(population, typed, "the `strata` table", spec.strata_where);
  if (spec.rate || spec.variance) {
    const double mean = spec.rate.value_or(undefined);
    adopt(population,
          {spec.rate.has_value(),
           {{.name = "all", .mean = mean, .variance = spec.variance.value_or(mean * (1 - mean))}}},
          {}, {});
  }
  return population;
}

}  // namespace matchbench::sampling
