#include "sampling/collected.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "matchbench/rate.hpp"
#include "sampling/draw_file.hpp"
#include "sampling/left_out.hpp"
#include "sampling/strata.hpp"
#include "sampling/stratum_names.hpp"

namespace matchbench::sampling {
namespace {

/// A draw's file names its own strata and stages, and they hold unless the experiment says how it was drawn.
CollectedSpec with_drawn_columns(const DesignSpec& spec, const Design& design, const Table& table) {
  CollectedSpec collected = *spec.collected;
  if (!collected.stages.empty()) return collected;
  for (const std::string& name : table.columns()) {
    if (!name.empty() && table.find(name + "_of"))
      collected.stages.push_back(
          {AttributeName{name, collected.where}, AttributeName{name + "_of", collected.where}});
  }
  if (collected.stratum.empty() && design.has_flag(MB_DESIGN_STRATIFIED)) {
    collected.stratum = table.find("stratum") ? std::vector<AttributeName>{{"stratum", collected.where}}
                                              : strata_attributes(spec);
  }
  if (!collected.stages.empty()) return collected;
  if (design.has_flag(MB_DESIGN_STAGED)) {
    throw InputError(
        "the sample does not say in what stages it was drawn", collected.where,
        "add them, such as `stages: [{unit: site, of: 40}, {unit: subject, of: subjects_at_site}]`");
  }
  if (collected.stratum.empty() && !collected.weight && design.has_flag(MB_DESIGN_STRATIFIED)) {
    throw InputError("the design draws in strata, but the sample names none", collected.where,
                     "add `stratum: COLUMN`, or name a design without strata");
  }
  collected.stages.emplace_back();
  return collected;
}

class CollectedReader {
 public:
  CollectedReader(const DesignSpec& spec, const Design& design, const std::vector<Banding>& bands,
                  Output& output)
      : bands_(bands),
        output_(output),
        table_(spec.collected->file, spec.collected->where, {spec.collected->outcome.name}),
        spec_(with_drawn_columns(spec, design, table_)),
        stratified_(design.has_flag(MB_DESIGN_STRATIFIED)),
        stages_stated_(!spec.collected->stages.empty()),
        mix_is_typed_(!spec.strata.empty() && !spec.frame),
        record_(read_draw_record(table_)) {}

  Collected read(const Population& population) {
    read_strata_column();
    const std::vector<bool> skipped = leave_out_strata(population);
    Units& units = sample_.units;
    units.values = read_outcomes(table_, spec_.outcome, skipped);
    sample_.is_rate =
        std::ranges::all_of(units.values, [](double value) { return value == 0 || value == 1; });
    units.weights.assign(table_.rows(), 1);
    for (const StageSpec& stage : spec_.stages) read_stage(stage);
    if (!stages_stated_ && spec_.stages[0].of) {
      widen_frame_to(population);
      if (mix_is_typed_ && sample_.strata[0].name != "all") remix_as(population.strata);
    }

    const auto sized =
        std::ranges::count_if(spec_.stages, [](const auto& stage) { return stage.of.has_value(); });
    if (spec_.weight) {
      units.weights = positive_numbers(*spec_.weight);
    } else if (sized == 0) {
      weigh_as(population);
    } else if (sized < std::ssize(spec_.stages)) {
      throw InputError("only some stages say how many their units were drawn from", spec_.where,
                       "give every stage an `of`, or name a column of weights with `weight: COLUMN`");
    }
    std::vector<std::uint32_t> kept;
    for (std::uint32_t row = 0; row < table_.rows(); ++row) {
      if (!skipped[row]) kept.push_back(row);
    }
    units = units.subset(kept);
    Collected collected{.sample = std::move(sample_)};
    for (const auto& attribute : spec_.by) {
      const auto labels = read_attribute(table_, attribute, bands_, output_);
      collected.domains.push_back(crossed_strata({attribute}, {labels}, table_.rows()).subset(kept));
    }
    return collected;
  }

 private:
  /// Checks that every stratum of the draw, or else of the design, has rows or is left out. Gives whether
  /// each row is left out.
  std::vector<bool> leave_out_strata(const Population& population) {
    Labels strata{names_of(sample_.strata), sample_.units.strata};
    std::vector<Stratum> planned = record_.strata;
    if (!planned.empty()) {
      strata = table_.ids(table_.column("stratum"));
      if (stratified_ && total_of(planned, &Stratum::size) < record_.frame_size) {
        throw InputError(
            "so many of the strata that were drawn have no row that the file cannot name them all",
            spec_.where, "keep their rows, without outcomes, and list them under `leave_out`");
      }
    } else if (!spec_.stratum.empty() && population.strata[0].name != "all") {
      planned = population.strata;
    } else {
      planned = sample_.strata;
      if (!stages_stated_ && spec_.stages[0].of && strata.names[0] != "all")
        output_.warn(
            "the file has no column `drawn_strata`, so a stratum that has lost all its rows goes unnoticed.");
    }
    const auto left_out = left_out_strata(spec_, planned, strata.names);
    std::vector<bool> skipped(table_.rows());
    if (left_out.empty()) return skipped;

    output_.info.covers = "covers everyone but `" + join(names_of(left_out), "`, `") + '`';
    if (const double share = 1 - total_of(left_out, &Stratum::share); !std::isnan(share)) {
      output_.row("all", "share_covered", share);
      output_.info.covers +=
          fmt::format(": {:.3g}% of the {}", 100 * share, record_.strata.empty() ? "population" : "frame");
    }
    std::vector<bool> by_stratum;
    for (const auto& name : strata.names) by_stratum.push_back(is_left_out(spec_, name));
    for (std::size_t row = 0; row < skipped.size(); ++row) skipped[row] = by_stratum[strata.codes[row]];
    return skipped;
  }

  /// A draw's columns count its frame, which gives the weights. But the frame is only part of the population:
  /// of the one that the design states, or else of an endless one.
  void widen_frame_to(const Population& population) {
    Units& units = sample_.units;
    const double size = population.is_listed ? undefined : total_of(population.strata, &Stratum::size);
    if (!std::isfinite(size)) {
      output_.remark(
          "the intervals are for people like those of the frame. If the frame is the whole population, "
          "state its size as `population` for narrower ones.");
      for (auto& counts : units.drawn_from)
        std::ranges::fill(counts, std::numeric_limits<double>::infinity());
      return;
    }
    const double frame = record_.strata.empty()
                             ? std::round(std::reduce(units.weights.begin(), units.weights.end()))
                             : record_.frame_size;
    const double ratio = std::max(1.0, size / frame);
    for (double& count : units.drawn_from[0]) count *= ratio;
    for (double& weight : units.weights) weight *= ratio;
  }

  /// Nor need the frame have the population's mix. A stratum of the draw may be part of one of `known`.
  void remix_as(const std::vector<Stratum>& known) {
    if (std::isnan(known[0].share) || known[0].name == "all") return;
    std::vector<std::size_t> places;
    for (const Stratum& own : sample_.strata) {
      const auto holder =
          std::ranges::find_if(known, [&](const Stratum& one) { return lies_within(own.name, one.name); });
      places.push_back(holder != known.end()
                           ? holder - known.begin()
                           : find_stratum(known, own.name, "the `strata` table", spec_.where));
    }
    Units& units = sample_.units;
    std::vector<double> totals(known.size());
    for (std::size_t row = 0; row < units.size(); ++row)
      totals[places[units.strata[row]]] += units.weights[row];
    for (std::size_t row = 0; row < units.size(); ++row) {
      const std::size_t place = places[units.strata[row]];
      const bool sized = std::isfinite(known[place].size);
      const double ratio = (sized ? known[place].size : known[place].share) / totals[place];
      units.weights[row] *= ratio;
      if (units.clusters.size() == 1) units.drawn_from[0][row] *= ratio;
    }
    const auto drawn = units.siblings(0);
    for (std::size_t row = 0; row < units.size(); ++row)
      units.drawn_from[0][row] = std::max(units.drawn_from[0][row], drawn[row]);
  }

  void read_strata_column() {
    std::vector<Labels> columns;
    for (const auto& attribute : spec_.stratum)
      columns.push_back(read_attribute(table_, attribute, bands_, output_));
    Labels strata = typed_strata(spec_.stratum, columns, table_.rows());
    for (std::size_t row = 0; strata.names.size() > 1 && row < table_.rows(); ++row) {
      if (strata[row] == "all")
        throw InputError("`all` stands for the whole sample", table_.where(row), "rename that stratum");
      if (strata[row].empty()) throw InputError("this row has no stratum", table_.where(row), "fill it in");
    }
    for (const auto& name : strata.names) sample_.strata.push_back({name});
    sample_.units.strata = std::move(strata.codes);
  }

  const std::string& stratum_of(std::size_t row) const {
    return sample_.strata[sample_.units.strata[row]].name;
  }

  std::vector<double> positive_numbers(const AttributeName& name) const {
    const std::size_t column = table_.column(name.name, name.where);
    std::vector<double> numbers(table_.rows());
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      numbers[row] = table_.number(row, column);
      if (numbers[row] > 0 && std::isfinite(numbers[row])) continue;
      throw InputError(fmt::format("`{}` must be above 0", name.name), table_.where(row, column));
    }
    return numbers;
  }

  /// Without a `unit`, rows are units; but rows of one `subject` were drawn together.
  std::vector<std::uint32_t> unit_codes(const StageSpec& stage) const {
    if (stage.unit) return read_names(table_, *stage.unit).codes;
    if (spec_.stages.size() == 1 && table_.find("subject")) {
      Labels subjects = read_names(table_, {"subject"});
      if (subjects.names.size() < table_.rows())
        output_.remark("rows with the same `subject` are taken as one sampled unit.");
      return subjects.codes;
    }
    std::vector<std::uint32_t> rows(table_.rows());
    std::iota(rows.begin(), rows.end(), 0U);
    return rows;
  }

  void read_stage(const StageSpec& stage) {
    Units& units = sample_.units;
    const auto parents = units.parents(units.clusters.size());
    const auto codes = unit_codes(stage);
    units.clusters.push_back(nested_codes(parents, codes));
    if (units.clusters.size() == 1 && std::ranges::max(units.clusters[0]) > std::ranges::max(codes)) {
      output_.warn(
          "some first-stage units have the same name in several strata. They are taken as distinct; "
          "if they are the same, name that column under `by`, not `stratum`.");
    }
    auto& counts = units.drawn_from.emplace_back(table_.rows(), std::numeric_limits<double>::infinity());
    if (!stage.of) return;
    if (const auto number = mb::parse_number<double>(stage.of->name)) {
      counts.assign(counts.size(), *number);
    } else {
      counts = positive_numbers(*stage.of);
    }
    const auto drawn = units.siblings(units.clusters.size() - 1);
    std::vector<std::size_t> first_rows(table_.rows(), SIZE_MAX);
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      const std::size_t first = first_rows[parents[row]] = std::min(first_rows[parents[row]], row);
      if (std::abs(counts[row] - counts[first]) > 0) {
        throw InputError(
            fmt::format("in stratum `{}`, `{}` is {} here but {} on line {}", stratum_of(row), stage.of->name,
                        counts[row], counts[first], table_.where(first).line),
            table_.where(row),
            "units that were drawn together share that number; is `stratum` or a stage missing?");
      }
    }
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      if (!std::isfinite(counts[row]) || counts[row] < drawn[row]) {
        throw InputError(
            fmt::format("in stratum `{}`, {} units were drawn from only {}", stratum_of(row), drawn[row],
                        counts[row]),
            table_.where(row),
            fmt::format("`of: {}` must count all the units that could have been drawn", stage.of->name));
      }
      units.weights[row] *= counts[row] / drawn[row];
    }
  }

  /// Weighs each stratum's units up to its size or share in `population`.
  void weigh_as(const Population& population) {
    if (table_.find("weight"))
      output_.warn("the column `weight` is not used; to use it, add `weight: weight`.");
    std::vector<Stratum> known = population.strata;
    if (spec_.stratum.empty()) {
      if (known.size() > 1 && stratified_)
        throw InputError("the design has strata, but the sample names none", spec_.where,
                         "add `stratum: COLUMN`");
      known = {{.name = "all", .share = 1, .size = total_of(known, &Stratum::size)}};
    } else if ((known[0].name == "all" && sample_.strata.size() > 1) || !has_mix(population)) {
      throw InputError("a stratified sample needs its strata's sizes to be weighted", spec_.stratum[0].where,
                       table_.find("weight")
                           ? "the file has a column of weights: name it with `weight: weight`"
                           : "add `stages: [{of: COLUMN}]`, `weight: COLUMN` or a `strata` table");
    }
    for (Stratum& stratum : sample_.strata) {
      stratum = known[find_stratum(known, stratum.name, "the design", spec_.where)];
    }
    Units& units = sample_.units;
    const auto drawn = Units{.strata = units.strata, .clusters = {units.clusters.back()}}.siblings(0);
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      const Stratum& stratum = sample_.strata[units.strata[row]];
      if (stratum.size < drawn[row]) {
        throw InputError(fmt::format("stratum `{}` has {} units, but {} were collected", stratum.name,
                                     stratum.size, drawn[row]),
                         spec_.where);
      }
      units.weights[row] = (std::isfinite(stratum.size) ? stratum.size : stratum.share) / drawn[row];
      if (spec_.stages.size() == 1 && !population.is_listed) units.drawn_from[0][row] = stratum.size;
    }
  }

  const std::vector<Banding>& bands_;
  Output& output_;
  Table table_;
  CollectedSpec spec_;
  bool stratified_, stages_stated_, mix_is_typed_;
  DrawRecord record_;
  Population sample_;
};

}  // namespace

Collected read_collected(const DesignSpec& spec, const Design& design, const Population& population,
                         const std::vector<Banding>& bands, Output& output) {
  return CollectedReader(spec, design, bands, output).read(population);
}

}  // namespace matchbench::sampling
