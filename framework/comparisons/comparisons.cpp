#include "comparisons/comparisons.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/lists.hpp"
#include "comparisons/adjustment.hpp"
#include "comparisons/compared.hpp"
#include "comparisons/requirements.hpp"
#include "comparisons/searches.hpp"
#include "comparisons/writer.hpp"
#include "matchbench/random.hpp"
#include "stats/inference/significance.hpp"

namespace matchbench {
namespace {

ContrastTerm compared_term(const ComparisonSpec& spec, const FigureFinder& figures, const std::string& system,
                           const ComparedCohort& cohort, double sign) {
  return {&figures.at(system, cohort, spec.value), sign, fmt::format("`{}` in `{}`", system, cohort.name)};
}

/// The first system less the second, in one cohort.
std::vector<ContrastTerm> simple_effect(const ComparisonSpec& spec, const FigureFinder& figures,
                                        const ComparedCohort& cohort, double sign) {
  return {compared_term(spec, figures, spec.systems[0], cohort, sign),
          compared_term(spec, figures, spec.systems[1], cohort, -sign)};
}

void write_contrast(const ComparisonWriter& out, const std::string& term, const Contrast& contrast) {
  Estimate difference = contrast.difference(out.level());
  const auto saw_other_pairs = [&](const ComparedCohort& cohort) {
    return out.figures.pair_counts(out.spec.systems.front(), cohort.name) !=
           out.figures.pair_counts(out.spec.systems.back(), cohort.name);
  };
  // Ratings count a pair once for each rater.
  const bool rated = out.experiment.system(out.spec.systems.front()).is_ratings() ||
                     out.experiment.system(out.spec.systems.back()).is_ratings();
  if (!rated && !std::isnan(difference.value) && std::ranges::any_of(out.spec.cohorts, saw_other_pairs))
    add_note(difference, "the systems' numbers of pairs differ");
  out.row(term, "difference", difference);
  out.number(term, "standard_error", contrast.standard_error, contrast.why_untested);
  out.test(term, contrast.p, contrast.why_untested);
  if (contrast.people_unknown && !std::isnan(contrast.p))
    add_note(out.results.comparisons.back().estimate, "no subject ids: p is too small if people repeat");
  out.effects[{out.spec.name, term}] = [contrast](double level) { return contrast.difference(level); };
}

void compare_difference(const ComparisonWriter& out) {
  write_contrast(out, "difference", contrast_of(out.spec, out.figures));
  if (!out.spec.adjust_for.empty()) write_adjustment(out);
}

void compare_interaction(const ComparisonWriter& out) {
  const ComparisonSpec& spec = out.spec;
  write_contrast(out, "interaction", contrast_of(spec, out.figures));
  out.row("interaction", "crossover", {});
  Dataset plot{"interaction", {{"comparison", spec.name}, {"value", spec.value.text()}}};
  for (const ComparedCohort& cohort : spec.cohorts) {
    write_contrast(out, cohort.name, Contrast(simple_effect(spec, out.figures, cohort, 1)));
    for (const std::string& system : spec.systems) {
      add_estimate(plot, "value", out.figures.at(system, cohort, spec.value).estimate);
      add_texts(plot, {{"system", system}, {"cohort", cohort.name}});
    }
  }
  out.results.datasets.push_back(std::move(plot));
}

void compare_origins(const ComparisonWriter& out) {
  const ComparisonSpec& spec = out.spec;
  std::vector<double> gaps;
  for (const std::string& system : spec.systems) {
    const std::array terms{compared_term(spec, out.figures, system, spec.cohorts[0], 1),
                           compared_term(spec, out.figures, system, spec.cohorts[1], -1)};
    const Estimate gap = Contrast(terms).difference(out.level());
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

/// Fills each `p_holm` row, which follows its `p`. Gives the effects, with intervals that agree with those.
std::map<TermKey, Estimate> adjust_by_holm(std::vector<ComparisonRow>& rows,
                                           const std::map<TermKey, EffectAt>& effects, double level) {
  std::vector<double> p;
  p.reserve(rows.size());
  for (const ComparisonRow& row : rows) p.push_back(row.output == "p" ? row.estimate.value : undefined);
  const std::vector<double> adjusted = holm(p);
  const auto tests = static_cast<double>(std::ranges::count(rows, "p", &ComparisonRow::output));
  std::map<TermKey, Estimate> estimates;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    if (rows[i].output != "p_holm") continue;
    rows[i].estimate.value = adjusted[i - 1];
    if (const auto effect = effects.find({rows[i].comparison, rows[i].term}); effect != effects.end())
      estimates[effect->first] = effect->second(adjusted_level(level, p[i - 1], adjusted[i - 1], tests));
  }
  return estimates;
}

Estimate crossover_of(const ComparisonSpec& spec, const Results& results) {
  const auto cell = [&](std::size_t cohort, std::string_view output) {
    return comparison_estimate(results, spec.name, spec.cohorts[cohort].name, output);
  };
  bool shown = cell(0, "difference").value * cell(1, "difference").value < 0;
  for (const Estimate& p : {cell(0, "p_holm"), cell(1, "p_holm")}) {
    if (std::isnan(p.value)) return p;
    shown = shown && verdict_of(p.value, results.level) == Verdict::supported;
  }
  return {.value = shown ? 1.0 : 0.0,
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

std::vector<ContrastTerm> contrast_terms(const ComparisonSpec& spec, const FigureFinder& figures) {
  if (spec.kind == ComparisonKind::difference) {
    return {compared_term(spec, figures, spec.systems.front(), spec.cohorts.front(), 1),
            compared_term(spec, figures, spec.systems.back(), spec.cohorts.back(), -1)};
  }
  auto terms = simple_effect(spec, figures, spec.cohorts[0], 1);
  extend(terms, simple_effect(spec, figures, spec.cohorts[1], -1));
  return terms;
}

Contrast contrast_of(const ComparisonSpec& spec, const FigureFinder& figures) {
  return spec.adjust_for.empty() ? Contrast(contrast_terms(spec, figures)) : adjusted_contrast(spec, figures);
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
      grouping.insert(grouping.end(), spec.adjust_for.begin(), spec.adjust_for.end());
      add(grouping);
    }
    if (spec.cohorts.empty()) add(rater_grouping(spec, experiment, system));
  }
  for (const RequirementSpec& spec : experiment.requirements) {
    if (spec.systems.empty() || std::ranges::count(spec.systems, system) > 0)
      std::ranges::for_each(spec.cohorts, add);
  }
  return groupings;
}

void run_comparisons(const Experiment& experiment, const Evaluation& evaluation, Results& results) {
  // In the order of ComparisonKind.
  constexpr std::array kinds{compare_difference, compare_interaction, compare_origins, compare_by_anova,
                             compare_stability};
  const FigureFinder figures(evaluation);
  std::map<TermKey, EffectAt> effects;
  for (const ComparisonSpec& spec : experiment.comparisons) {
    kinds.at(static_cast<std::size_t>(spec.kind))({spec, experiment, figures, results, effects});
    results.datasets.push_back(compared_dataset(spec));
  }
  const auto adjusted = adjust_by_holm(results.comparisons, effects, experiment.intervals.level);
  for (ComparisonRow& row : results.comparisons) {
    if (row.output == "crossover")
      row.estimate = crossover_of(*find_named(experiment.comparisons, row.comparison), results);
  }
  const SearchScope scope(experiment, figures, results);
  const auto gaps = find_gaps(scope, results);
  const auto leads = find_leads(scope, results);
  choose_findings(leads, declared_findings(results, adjusted, experiment.intervals.independent_pairs), gaps,
                  results);
  judge_requirements(experiment, evaluation, results);
  add_requirement_findings(results);
}

}  // namespace matchbench
