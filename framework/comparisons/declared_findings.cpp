#include "comparisons/declared_findings.hpp"

#include <algorithm>
#include <cmath>

#include "base/lists.hpp"
#include "comparisons/compared.hpp"
#include "comparisons/contrast.hpp"
#include "comparisons/findings.hpp"
#include "comparisons/operating_points.hpp"

namespace matchbench {
namespace {

std::vector<std::string> distinct_texts(const Dataset& dataset, const std::string& column) {
  std::vector<std::string> distinct;
  for (const std::string& text : text_column(dataset, column)) add_distinct(distinct, text);
  return distinct;
}

class DeclaredComparison {
 public:
  DeclaredComparison(const Results& results, const ComparisonSpec& spec,
                     const std::map<TermKey, Estimate>& adjusted, bool independent_pairs)
      : results_(results),
        spec_(spec),
        adjusted_(adjusted),
        independent_pairs_(independent_pairs),
        cohorts_(names_of(spec.cohorts)) {}

  std::vector<Finding> findings() const {
    switch (spec_.kind) {
      case ComparisonKind::difference:
        return {difference()};
      case ComparisonKind::interaction:
        return {interaction()};
      case ComparisonKind::permutation:
        return {permutation()};
      case ComparisonKind::anova:
        return {anova()};
      case ComparisonKind::stability:
        return stability();
    }
    return {};
  }

 private:
  Estimate cell(const std::string& term, std::string_view output) const {
    return comparison_estimate(results_, spec_.name, term, output);
  }

  /// Empty if the comparison could plot nothing.
  Dataset plot(std::string_view kind) const {
    const auto found = std::ranges::find_if(results_.datasets, [&](const Dataset& dataset) {
      return dataset.kind == kind && dataset.keys.at("comparison") == spec_.name;
    });
    return found == results_.datasets.end() ? Dataset() : *found;
  }

  /// Taken as higher is better where neither is.
  int direction(const Finding& finding) const {
    const OutputInfo* output = find_output(results_, finding.metric, finding.output);
    return output != nullptr && good_direction(*output) < 0 ? -1 : 1;
  }

  /// The test of one term, whose effect still has its sign. `resampled` are the systems whose subjects it
  /// rests on.
  Finding tested(const std::string& term, std::span<const std::string> resampled,
                 const char* effect = "difference", bool of_raters = false) const {
    const ComparedValue& value = of_raters ? spec_.rater_value : spec_.value;
    const auto adjusted = adjusted_.find({spec_.name, term});
    const Estimate p = cell(term, "p_holm");
    Finding finding{.kind = FindingKind::comparison,
                    .metric = value.metric,
                    .output = value.output,
                    .p_adjusted = p.value,
                    .effect = adjusted != adjusted_.end() ? adjusted->second : cell(term, effect),
                    .name = spec_.name,
                    .comparison_kind = spec_.kind,
                    .term = term};
    finding.effect.note = p.note;
    const auto has_ids = [&](const std::string& system) { return has_subject_ids(results_, system); };
    if (!std::isnan(p.value) && !independent_pairs_ && !std::ranges::all_of(resampled, has_ids)) {
      finding.p_adjusted = undefined;
      finding.effect.note = no_subject_ids;
    }
    finding.verdict = verdict_of(finding.p_adjusted, results_.level);
    return finding;
  }

  /// Swaps two of its names if the effect favours the second, and takes the effect's size.
  Finding facing(Finding finding, std::string Finding::*one, std::string Finding::*other) const {
    if (direction(finding) * finding.effect.value < 0) std::swap(finding.*one, finding.*other);
    finding.effect = size_of(finding.effect);
    return finding;
  }

  /// For an effect that is a difference of differences: `sides`, each on the first cohort less the second.
  Finding crossing(Finding finding, std::span<const std::string> sides,
                   std::span<const std::string> cohorts) const {
    if (sides.size() == 2) std::tie(finding.first, finding.second) = std::tie(sides[0], sides[1]);
    if (cohorts.size() == 2) {
      std::tie(finding.cohort, finding.other_cohort) = std::tie(cohorts[0], cohorts[1]);
      finding.grouping = CohortKey::parse(cohorts[0]).grouping().name();
    }
    return facing(std::move(finding), &Finding::cohort, &Finding::other_cohort);
  }

  Finding difference() const {
    Finding finding = tested("difference", spec_.systems);
    const auto& sides = spec_.systems.size() == 2 ? spec_.systems : cohorts_;
    std::tie(finding.first, finding.second) = std::tie(sides.front(), sides.back());
    if (spec_.systems.size() == 2) {
      finding.cohort = cohorts_[0];
    } else {
      finding.system = spec_.systems[0];
      finding.grouping = CohortKey::parse(cohorts_[0]).grouping().name();
    }
    return facing(std::move(finding), &Finding::first, &Finding::second);
  }

  Finding interaction() const {
    Finding finding = crossing(tested("interaction", spec_.systems), spec_.systems, cohorts_);
    finding.crossover = finding.verdict == Verdict::supported && cell("interaction", "crossover").value == 1;
    return finding;
  }

  Finding permutation() const { return crossing(tested("origin", {}), spec_.origins, cohorts_); }

  Finding anova() const {
    auto groups = distinct_texts(plot("interaction"), "system");
    auto levels = distinct_texts(plot("interaction"), "cohort");
    if (groups.size() != 2 || levels.size() != 2) groups = levels = {};
    Finding finding = crossing(tested("interaction", {}), groups, levels);
    finding.system = spec_.systems[0];
    const auto shown = [&](const std::string& group) {
      return verdict_of(cell(group, "p_holm").value, results_.level) == Verdict::supported;
    };
    finding.crossover = finding.verdict == Verdict::supported && !groups.empty() &&
                        std::ranges::all_of(groups, shown) &&
                        cell(groups[0], "difference").value * cell(groups[1], "difference").value < 0;
    return finding;
  }

  std::vector<Finding> stability() const {
    std::vector<Finding> findings;
    for (const ComparisonRow& row : results_.comparisons) {
      if (row.comparison != spec_.name || row.output != "range") continue;
      const std::string& system = *std::ranges::find_if(spec_.systems, [&](const std::string& name) {
        return row.term == name || row.term.starts_with(name + " (");
      });
      const bool rated = find_named(results_.systems, system)->kind == SystemKind::ratings;
      Finding& finding = findings.emplace_back(tested(row.term, {&system, 1}, "range", rated));
      finding.system = system;
      name_extremes(finding);
    }
    return findings;
  }

  void name_extremes(Finding& finding) const {
    const Dataset points = plot("humans");
    const auto who = text_column(points, "who");
    std::vector<std::pair<double, std::string>> merits;
    for (std::size_t i = 0; i < who.size(); ++i) {
      const double value = number_at(points, "value", i);
      if (who[i] == finding.term && std::isfinite(value))
        merits.emplace_back(direction(finding) * value, text_at(points, "cohort", i));
    }
    if (merits.size() < 2) return;
    finding.first = std::ranges::max(merits).second;
    finding.second = std::ranges::min(merits).second;
    finding.grouping = CohortKey::parse(finding.first).grouping().name();
  }

  const Results& results_;
  const ComparisonSpec& spec_;
  const std::map<TermKey, Estimate>& adjusted_;
  bool independent_pairs_;
  std::vector<std::string> cohorts_;
};

}  // namespace

bool has_subject_ids(const Results& results, const std::string& system) {
  return std::ranges::any_of(results.metrics, [&](const MetricRow& row) {
    return row.output == "subjects" && row.metric == "counts" && row.system == system;
  });
}

std::vector<Finding> declared_findings(const Results& results, const std::map<TermKey, Estimate>& adjusted,
                                       bool independent_pairs) {
  std::vector<Finding> findings;
  for (const ComparisonSpec& spec : recorded_comparisons(results))
    extend(findings, DeclaredComparison(results, spec, adjusted, independent_pairs).findings());
  return findings;
}

}  // namespace matchbench
