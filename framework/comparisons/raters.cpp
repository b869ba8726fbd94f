// Comparisons that involve people: the mixed ANOVA, and stability across cohorts beside algorithms.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "comparisons/writer.hpp"
#include "stats/inference/anova.hpp"
#include "stats/inference/intervals.hpp"

namespace matchbench {
namespace {

std::vector<LabelledFigure> figures_of_grouping(const ComparisonWriter& out, const std::string& system,
                                                const ComparedValue& value) {
  return out.figures.across(system, names_of(rater_grouping(out.spec, out.experiment, system)), value);
}

/// The raters who have a figure at every level. Groups and levels are named as cohorts, in sorted order.
struct RaterTable {
  std::vector<std::string> group_names, levels;
  std::vector<AnovaGroup> groups;

  /// These two are for tables with two levels.
  std::string direction() const { return levels[0] + " minus " + levels[1]; }
  MeanOfPeople difference(std::size_t group) const {
    return mean_of_people(groups[group], std::array{1.0, -1.0});
  }
};

/// One rater's group, and their figures by level where those are defined.
struct RaterFigures {
  std::string group;
  std::map<std::string, double> values;
};

std::map<std::string, RaterFigures> figures_by_rater(const ComparisonWriter& out) {
  const ComparisonSpec& spec = out.spec;
  std::map<std::string, RaterFigures> raters;
  for (const auto& [labels, figure] : figures_of_grouping(out, spec.systems[0], spec.value)) {
    RaterFigures& rater = raters.try_emplace(labels[0], RaterFigures{labels[1]}).first->second;
    if (rater.group != labels[1]) {
      throw InputError(
          fmt::format("rater `{}` has more than one `{}`: `{}` and `{}`", labels[0], spec.between.name,
                      rater.group, labels[1]),
          spec.between.where,
          "correct the ratings, or name an attribute of raters as `between` and one of pairs as `within`");
    }
    if (std::isfinite(figure->estimate.value) && !labels[2].empty())
      rater.values[labels[2]] = figure->estimate.value;
  }
  return raters;
}

/// Type III weighs all groups alike, so raters with no label must not become a group.
RaterTable rater_table(const ComparisonWriter& out) {
  const ComparisonSpec& spec = out.spec;
  const auto raters = figures_by_rater(out);
  std::set<std::string> levels;
  for (const auto& [name, rater] : raters) {
    for (const auto& [level, value] : rater.values) levels.insert(level);
  }
  std::map<std::string, AnovaGroup> groups;
  std::vector<std::string> left_out;
  for (const auto& [name, rater] : raters) {
    if (rater.group.empty() || rater.values.size() < levels.size()) {
      left_out.push_back('`' + name + '`');
      continue;
    }
    auto& row = groups[cohort_name(spec.between.name, rater.group)].emplace_back();
    for (const auto& [level, value] : rater.values) row.push_back(value);
  }
  if (!left_out.empty()) {
    constexpr std::size_t most_named = 10;
    const std::size_t count = left_out.size();
    left_out.resize(std::min(count, most_named));
    if (count > most_named) left_out.emplace_back("others");
    out.results.warnings.push_back(fmt::format(
        "The ANOVA `{}` leaves out {} of the raters ({}), who have no `{}`, or no `{}` in some cohort of "
        "`{}`.",
        spec.name, count, join(left_out, ", "), spec.between.name, spec.value.text(), spec.within.name));
  }
  RaterTable table;
  for (const std::string& level : levels) table.levels.push_back(cohort_name(spec.within.name, level));
  for (auto& [name, group] : groups) {
    if (group.size() == 1) {
      out.results.warnings.push_back(fmt::format(
          "In the ANOVA `{}`, `{}` is one rater, who weighs as much as any other group.", spec.name, name));
    }
    table.group_names.push_back(name);
    table.groups.push_back(std::move(group));
  }
  return table;
}

constexpr const char* no_rater_variance = "too few raters, or no variation between them";

void write_anova_effect(const ComparisonWriter& out, const std::string& term, const AnovaEffect& effect,
                        const std::string& reason = no_rater_variance) {
  out.number(term, "f", effect.f, reason);
  out.number(term, "df1", effect.df1, reason);
  out.number(term, "df2", effect.df2, reason);
  out.test(term, effect.p, reason);
  out.number(term, "partial_eta_squared", effect.partial_eta_squared, reason);
}

Estimate student_estimate(double value, double variance, double df, double level,
                          const std::string& note = {}) {
  if (!(variance > 0)) return {.value = value, .note = note};
  const double margin = std::sqrt(variance) * student_quantile(level, df);
  return {value, value - margin, value + margin, note};
}

/// With two levels, the interaction compares the groups' differences, which Welch's test can check.
void write_welch_check(const ComparisonWriter& out, const RaterTable& table, const AnovaEffect& interaction) {
  std::vector<MeanOfPeople> means;
  for (std::size_t group = 0; group < table.groups.size(); ++group) means.push_back(table.difference(group));
  const AnovaEffect welch = welch_anova(means);
  out.number("interaction", "welch_f", welch.f, no_rater_variance);
  out.number("interaction", "welch_df2", welch.df2, no_rater_variance);
  out.number("interaction", "welch_p", welch.p, no_rater_variance);
  if (means.size() == 2) {
    const double variance = 2 * interaction.mean_square_error * (1 / means[0].count + 1 / means[1].count);
    const std::string note = fmt::format("{}, for {} minus the same for {}", table.direction(),
                                         table.group_names[0], table.group_names[1]);
    const EffectAt effect = [=](double level) {
      return student_estimate(means[0].mean - means[1].mean, variance, interaction.df2, level, note);
    };
    out.row("interaction", "difference", effect(out.level()));
    out.effects[{out.spec.name, "interaction"}] = effect;
  }
}

Dataset cell_means(const ComparisonWriter& out, const RaterTable& table) {
  Dataset plot{"interaction", {{"comparison", out.spec.name}, {"value", out.spec.value.text()}}};
  for (std::size_t level = 0; level < table.levels.size(); ++level) {
    std::vector<double> weights(table.levels.size());
    weights[level] = 1;
    for (std::size_t group = 0; group < table.groups.size(); ++group) {
      const auto [mean, count, variance] = mean_of_people(table.groups[group], weights);
      add_estimate(plot, "value", student_estimate(mean, variance, count - 1, out.level()));
      add_texts(plot, {{"system", table.group_names[group]}, {"cohort", table.levels[level]}});
    }
  }
  return plot;
}

/// The largest of the gaps, whose intervals are Bonferroni's, as it was picked after seeing the data.
Estimate largest_gap(std::span<const Contrast> gaps, double level) {
  if (gaps.empty()) return {.note = "the figure is defined in fewer than two cohorts"};
  Estimate range{0, 0, 0};
  for (const Contrast& contrast : gaps) {
    const Estimate gap = contrast.difference(simultaneous_level(level, static_cast<double>(gaps.size())));
    if (std::isnan(contrast.p)) range = {.value = range.value, .note = gap.note};
    // std::max keeps a NaN that comes first, so one untestable pair voids the interval.
    range.value = std::max(range.value, std::abs(gap.value));
    range.low = std::max(range.low, std::max(gap.low, -gap.high));
    range.high = std::max(range.high, std::max(gap.high, -gap.low));
  }
  return range;
}

/// The highest figure minus the lowest.
void write_range(const ComparisonWriter& out, const std::string& who, std::vector<ContrastTerm> cohorts) {
  const auto left_out =
      std::erase_if(cohorts, [](const auto& term) { return !std::isfinite(term.figure->estimate.value); });
  std::vector<Contrast> gaps;
  for (std::size_t i = 0; i < cohorts.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j)
      gaps.emplace_back(std::array{cohorts[i], ContrastTerm{cohorts[j].figure, -1, cohorts[j].name}});
  }
  Estimate range = largest_gap(gaps, out.level());
  double p = std::isnan(range.low) ? undefined : 1;
  for (const Contrast& gap : gaps) p = std::min(p, gap.p * static_cast<double>(gaps.size()));
  if (left_out > 0 && range.note.empty()) range.note = "leaves out cohorts where the figure is undefined";
  out.row(who, "range", range);
  out.test(who, p, range.note);
  out.effects[{out.spec.name, who}] = [gaps = std::move(gaps)](double level) {
    return largest_gap(gaps, level);
  };
}

}  // namespace

std::vector<AttributeName> rater_grouping(const ComparisonSpec& spec, const Experiment& experiment,
                                          const std::string& system) {
  if (spec.kind == ComparisonKind::anova) return {{"rater", spec.value.where}, spec.between, spec.within};
  if (spec.between.name.empty() || !experiment.system(system).is_ratings()) return {spec.within};
  return {spec.between, spec.within};
}

void compare_by_anova(const ComparisonWriter& out) {
  const RaterTable table = rater_table(out);
  if (table.levels.size() < 2 || table.groups.size() < 2) {
    const std::string reason =
        fmt::format("it takes two groups of raters, each with `{}` in two or more cohorts of `{}`",
                    out.spec.value.text(), out.spec.within.name);
    for (const char* term : {"between", "within", "interaction"}) {
      write_anova_effect(out, term, {undefined, undefined, undefined, undefined, undefined, undefined},
                         reason);
    }
    return;
  }
  const MixedAnova anova = mixed_anova(table.groups);
  write_anova_effect(out, "between", anova.between);
  write_anova_effect(out, "within", anova.within);
  write_anova_effect(out, "interaction", anova.interaction);
  if (table.levels.size() == 2) write_welch_check(out, table, anova.interaction);
  for (std::size_t i = 0; i < table.groups.size(); ++i) {
    const std::string& group = table.group_names[i];
    if (table.levels.size() == 2) {
      const auto [mean, count, variance] = table.difference(i);
      out.row(group, "difference",
              student_estimate(mean, variance, count - 1, out.level(), table.direction()));
    }
    write_anova_effect(out, group, mixed_anova({&table.groups[i], 1}).within);
    out.number(group, "raters", static_cast<double>(table.groups[i].size()));
  }
  out.results.datasets.push_back(cell_means(out, table));
}

void compare_stability(const ComparisonWriter& out) {
  const ComparisonSpec& spec = out.spec;
  Dataset plot{"humans", {{"comparison", spec.name}}};
  for (const std::string& system : spec.systems) {
    const bool human = out.experiment.system(system).is_ratings();
    std::map<std::string, std::vector<ContrastTerm>> cohorts_by_who;
    for (const auto& [labels, figure] :
         figures_of_grouping(out, system, human ? spec.rater_value : spec.value)) {
      const std::string who = labels.size() == 1
                                  ? system
                                  : fmt::format("{} ({})", system, cohort_name(spec.between.name, labels[0]));
      const std::string cohort = cohort_name(spec.within.name, labels.back());
      cohorts_by_who[who].push_back({figure, 1, '`' + cohort + '`'});
      add_estimate(plot, "value", figure->estimate);
      add_texts(plot, {{"who", who}, {"kind", human ? "human" : "algorithm"}, {"cohort", cohort}});
    }
    if (cohorts_by_who.empty()) write_range(out, system, {});
    for (const auto& [who, cohorts] : cohorts_by_who) write_range(out, who, cohorts);
  }
  if (!plot.texts.empty()) out.results.datasets.push_back(std::move(plot));
}

}  // namespace matchbench
