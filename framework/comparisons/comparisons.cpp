#include "comparisons/comparisons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "comparisons/writer.hpp"
#include "matchbench/random.hpp"
#include "stats/significance.hpp"

namespace matchbench {
namespace {

ContrastTerm compared_term(const ComparisonWriter& out, const std::string& system,
                           const ComparedCohort& cohort, double sign) {
  return {&out.figures.at(system, cohort, out.spec.value), sign,
          fmt::format("`{}` in `{}`", system, cohort.name)};
}

void write_contrast(const ComparisonWriter& out, const std::string& term,
                    std::span<const ContrastTerm> terms) {
  Contrast contrast = contrast_of(terms, out.level());
  const std::string reason = contrast.difference.note;
  const auto saw_other_pairs = [&](const ComparedCohort& cohort) {
    return out.figures.pair_counts(out.spec.systems.front(), cohort.name) !=
           out.figures.pair_counts(out.spec.systems.back(), cohort.name);
  };
  // Ratings count a pair once for each rater.
  const bool rated = holds_ratings(out.experiment, out.spec.systems.front()) ||
                     holds_ratings(out.experiment, out.spec.systems.back());
  if (!rated && !std::isnan(contrast.difference.value) &&
      std::ranges::any_of(out.spec.cohorts, saw_other_pairs)) {
    contrast.difference.note +=
        fmt::format("{}the systems' numbers of pairs differ", reason.empty() ? "" : "; ");
  }
  out.row(term, "difference", contrast.difference);
  out.number(term, "standard_error", contrast.standard_error, reason);
  out.test(term, contrast.p, reason);
}

void compare_difference(const ComparisonWriter& out) {
  write_contrast(out, "difference",
                 std::array{compared_term(out, out.spec.systems.front(), out.spec.cohorts.front(), 1),
                            compared_term(out, out.spec.systems.back(), out.spec.cohorts.back(), -1)});
}

void compare_interaction(const ComparisonWriter& out) {
  const ComparisonSpec& spec = out.spec;
  const auto simple_effect = [&](const ComparedCohort& cohort, double sign) {
    return std::array{compared_term(out, spec.systems[0], cohort, sign),
                      compared_term(out, spec.systems[1], cohort, -sign)};
  };
  const auto first = simple_effect(spec.cohorts[0], 1);
  const auto second = simple_effect(spec.cohorts[1], -1);
  write_contrast(out, "interaction", std::array{first[0], first[1], second[0], second[1]});
  out.row("interaction", "crossover", {});
  Dataset plot{"interaction", {{"comparison", spec.name}, {"value", spec.value.text()}}};
  for (const ComparedCohort& cohort : spec.cohorts) {
    write_contrast(out, cohort.name, simple_effect(cohort, 1));
    for (const std::string& system : spec.systems) {
      add_plotted_estimate(plot, out.figures.at(system, cohort, spec.value).estimate,
                           {{"system", system}, {"cohort", cohort.name}});
    }
  }
  out.results.datasets.push_back(std::move(plot));
}

void compare_origins(const ComparisonWriter& out) {
  const ComparisonSpec& spec = out.spec;
  std::vector<double> gaps;
  for (const std::string& system : spec.systems) {
    const std::array terms{compared_term(out, system, spec.cohorts[0], 1),
                           compared_term(out, system, spec.cohorts[1], -1)};
    const Estimate gap = contrast_of(terms, out.level()).difference;
    if (std::isnan(gap.value)) {
      out.row("origin", "difference", gap);
      out.test("origin", undefined, gap.note);
      return;
    }
    gaps.push_back(gap.value);
  }
  const auto test = permutation_test(gaps, spec.first_group, mb::subseed(out.experiment.seed, "permutation"));
  const auto relabelings = static_cast<double>(test.relabelings);
  out.number("origin", "difference", test.difference);
  // With equal groups, swapping them gives a difference of the same size.
  const double least_p = (2 * spec.first_group == gaps.size() ? 2 : 1) / relabelings;
  std::string note = test.exact ? "" : "a seeded sample of them";
  if (least_p >= 1 - out.level() - 1e-12)
    note = fmt::format("too few systems: p cannot be below {:.3g}", least_p);
  out.row("origin", "relabelings", {.value = relabelings, .note = note});
  out.number("origin", "as_extreme", static_cast<double>(test.as_extreme));
  out.test("origin", static_cast<double>(test.as_extreme) / relabelings);
}

/// Each `p_holm` row follows its `p`.
void adjust_by_holm(std::vector<ComparisonRow>& rows) {
  std::vector<double> p;
  p.reserve(rows.size());
  for (const ComparisonRow& row : rows) p.push_back(row.output == "p" ? row.estimate.value : undefined);
  const std::vector<double> adjusted = holm(p);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].output == "p_holm") rows[i].estimate.value = adjusted[i - 1];
  }
}

void judge_crossover(const ComparisonSpec& spec, double level, std::vector<ComparisonRow>& rows) {
  const auto cell = [&](const std::string& term, std::string_view output) -> Estimate& {
    return std::ranges::find_if(rows,
                                [&](const ComparisonRow& row) {
                                  return row.comparison == spec.name && row.term == term &&
                                         row.output == output;
                                })
        ->estimate;
  };
  bool shown =
      cell(spec.cohorts[0].name, "difference").value * cell(spec.cohorts[1].name, "difference").value < 0;
  for (const ComparedCohort& cohort : spec.cohorts) {
    const Estimate& p = cell(cohort.name, "p_holm");
    if (std::isnan(p.value)) {
      cell("interaction", "crossover") = p;
      return;
    }
    shown = shown && p.value < 1 - level;
  }
  cell("interaction", "crossover") = {.value = shown ? 1.0 : 0.0,
                                      .note = shown ? "each system is ahead in one cohort"
                                                    : "the data do not show each system ahead in one cohort"};
}

}  // namespace

void ComparisonWriter::row(const std::string& term, const std::string& output, Estimate estimate) const {
  results.comparisons.push_back({spec.name, term, output, std::move(estimate)});
}

void ComparisonWriter::number(const std::string& term, const std::string& output, double value,
                              const std::string& reason) const {
  row(term, output, {.value = value, .note = std::isnan(value) ? reason : ""});
}

void ComparisonWriter::test(const std::string& term, double p, const std::string& reason) const {
  number(term, "p", p, reason);
  number(term, "p_holm", p, reason);
}

void add_plotted_estimate(Dataset& dataset, const Estimate& estimate, const Properties& texts) {
  dataset.numbers["value"].push_back(estimate.value);
  dataset.numbers["low"].push_back(estimate.low);
  dataset.numbers["high"].push_back(estimate.high);
  for (const auto& [column, text] : texts) dataset.texts[column].push_back(text);
}

std::vector<std::vector<AttributeName>> compared_groupings(const Experiment& experiment,
                                                           const std::string& system) {
  std::vector<std::vector<AttributeName>> groupings;
  const auto add = [&](const std::vector<AttributeName>& grouping) {
    const auto same = [&](const std::vector<AttributeName>& other) {
      return std::ranges::equal(grouping, other, {}, &AttributeName::name, &AttributeName::name);
    };
    if (!grouping.empty() && std::ranges::none_of(experiment.cohorts, same) &&
        std::ranges::none_of(groupings, same)) {
      groupings.push_back(grouping);
    }
  };
  for (const ComparisonSpec& spec : experiment.comparisons) {
    if (std::ranges::count(spec.systems, system) == 0) continue;
    for (const ComparedCohort& cohort : spec.cohorts) {
      std::vector<AttributeName> grouping;
      for (const std::string& attribute : CohortKey::parse(cohort.name).attributes())
        grouping.push_back({attribute, cohort.where});
      add(grouping);
    }
    if (spec.cohorts.empty()) add(rater_grouping(spec, experiment, system));
  }
  return groupings;
}

void run_comparisons(const Experiment& experiment, const Evaluation& evaluation, Results& results) {
  // In the order of ComparisonKind.
  constexpr std::array kinds{compare_difference, compare_interaction, compare_origins, compare_by_anova,
                             compare_stability};
  const FigureFinder figures(evaluation);
  for (const ComparisonSpec& spec : experiment.comparisons) {
    kinds.at(static_cast<std::size_t>(spec.kind))({spec, experiment, figures, results});
    Dataset compared{"compared", {{"comparison", spec.name}, {"value", spec.value.text()}}};
    if (spec.kind == ComparisonKind::stability) compared.keys["rater_value"] = spec.rater_value.text();
    compared.texts["systems"] = spec.systems;
    for (const ComparedCohort& cohort : spec.cohorts) compared.texts["cohorts"].push_back(cohort.name);
    results.datasets.push_back(std::move(compared));
  }
  adjust_by_holm(results.comparisons);
  for (const ComparisonSpec& spec : experiment.comparisons) {
    if (spec.kind == ComparisonKind::interaction)
      judge_crossover(spec, experiment.intervals.level, results.comparisons);
  }
  add_automatic_findings(experiment, figures, results);
}

}  // namespace matchbench
