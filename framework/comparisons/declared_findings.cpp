#include "comparisons/declared_findings.hpp"

#include <algorithm>
#include <cmath>

#include "comparisons/contrast.hpp"
#include "comparisons/findings.hpp"
#include "comparisons/operating_points.hpp"

namespace matchbench {
namespace {

std::vector<std::string> texts_of(const Dataset* dataset, const std::string& column) {
  return dataset != nullptr && dataset->texts.contains(column) ? dataset->texts.at(column)
                                                               : std::vector<std::string>();
}

std::vector<std::string> distinct_texts(const Dataset* dataset, const std::string& column) {
  std::vector<std::string> distinct;
  for (const std::string& text : texts_of(dataset, column)) {
    if (std::ranges::count(distinct, text) == 0) distinct.push_back(text);
  }
  return distinct;
}

/// One comparison, as its `compared` dataset describes it.
class Declared {
 public:
  Declared(const Results& results, const Dataset& compared, const std::map<TermKey, Estimate>& adjusted,
           bool independent_pairs)
      : results_(results),
        compared_(compared),
        adjusted_(adjusted),
        independent_pairs_(independent_pairs),
        name_(compared.keys.at("comparison")),
        kind_(static_cast<ComparisonKind>(std::ranges::find(comparison_kind_names, compared.keys.at("kind")) -
                                          comparison_kind_names.begin())),
        systems_(texts_of(&compared, "systems")),
        cohorts_(texts_of(&compared, "cohorts")) {}

  std::vector<Finding> findings() const {
    switch (kind_) {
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
    const auto row = std::ranges::find_if(results_.comparisons, [&](const ComparisonRow& one) {
      return one.comparison == name_ && one.term == term && one.output == output;
    });
    return row == results_.comparisons.end() ? Estimate() : row->estimate;
  }

  const Dataset* plot(std::string_view kind) const {
    const auto found = std::ranges::find_if(results_.datasets, [&](const Dataset& dataset) {
      return dataset.kind == kind && dataset.keys.at("comparison") == name_;
    });
    return found == results_.datasets.end() ? nullptr : &*found;
  }

  /// Taken as higher is better where neither is.
  int direction(const Finding& finding) const {
    const auto metric = std::ranges::find(results_.metric_infos, finding.metric, &MetricInfo::name);
    if (metric == results_.metric_infos.end()) return 1;
    const auto output = std::ranges::find(metric->outputs, finding.output, &OutputInfo::name);
    return output != metric->outputs.end() && good_direction(*output) < 0 ? -1 : 1;
  }

  /// The test of one term, whose effect still has its sign. `resampled` are the systems whose subjects it
  /// rests on.
  Finding tested(const std::string& term, std::span<const std::string> resampled,
                 const char* effect = "difference", const char* value_key = "value") const {
    const std::string& value = compared_.keys.at(value_key);
    const auto adjusted = adjusted_.find({name_, term});
    const Estimate p = cell(term, "p_holm");
    Finding finding{.kind = FindingKind::comparison,
                    .metric = value.substr(0, value.rfind('.')),
                    .output = value.substr(value.rfind('.') + 1),
                    .p_adjusted = p.value,
                    .effect = adjusted != adjusted_.end() ? adjusted->second : cell(term, effect),
                    .name = name_,
                    .comparison_kind = kind_,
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
    Finding finding = tested("difference", systems_);
    const auto& sides = systems_.size() == 2 ? systems_ : cohorts_;
    std::tie(finding.first, finding.second) = std::tie(sides.front(), sides.back());
    if (systems_.size() == 2) {
      finding.cohort = cohorts_[0];
    } else {
      finding.system = systems_[0];
      finding.grouping = CohortKey::parse(cohorts_[0]).grouping().name();
    }
    return facing(std::move(finding), &Finding::first, &Finding::second);
  }

  Finding interaction() const {
    Finding finding = crossing(tested("interaction", systems_), systems_, cohorts_);
    finding.crossover = finding.verdict == Verdict::supported && cell("interaction", "crossover").value == 1;
    return finding;
  }

  Finding permutation() const {
    return crossing(tested("origin", {}), texts_of(&compared_, "origins"), cohorts_);
  }

  Finding anova() const {
    auto groups = distinct_texts(plot("interaction"), "system");
    auto levels = distinct_texts(plot("interaction"), "cohort");
    if (groups.size() != 2 || levels.size() != 2) groups = levels = {};
    Finding finding = crossing(tested("interaction", {}), groups, levels);
    finding.system = systems_[0];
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
      if (row.comparison != name_ || row.output != "range") continue;
      const std::string& system = *std::ranges::find_if(systems_, [&](const std::string& name) {
        return row.term == name || row.term.starts_with(name + " (");
      });
      const bool rated =
          std::ranges::find(results_.systems, system, &SystemInfo::name)->kind == SystemKind::ratings;
      Finding& finding =
          findings.emplace_back(tested(row.term, {&system, 1}, "range", rated ? "rater_value" : "value"));
      finding.system = system;
      name_extremes(finding);
    }
    return findings;
  }

  void name_extremes(Finding& finding) const {
    const Dataset* points = plot("humans");
    const auto who = texts_of(points, "who");
    std::vector<std::pair<double, std::string>> merits;
    for (std::size_t i = 0; i < who.size(); ++i) {
      const double value = points->numbers.at("value")[i];
      if (who[i] == finding.term && std::isfinite(value))
        merits.emplace_back(direction(finding) * value, points->texts.at("cohort")[i]);
    }
    if (merits.size() < 2) return;
    finding.first = std::ranges::max(merits).second;
    finding.second = std::ranges::min(merits).second;
    finding.grouping = CohortKey::parse(finding.first).grouping().name();
  }

  const Results& results_;
  const Dataset& compared_;
  const std::map<TermKey, Estimate>& adjusted_;
  bool independent_pairs_;
  std::string name_;
  ComparisonKind kind_;
  std::vector<std::string> systems_, cohorts_;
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
  for (const Dataset& dataset : results.datasets) {
    if (dataset.kind != "compared") continue;
    std::ranges::move(Declared(results, dataset, adjusted, independent_pairs).findings(),
                      std::back_inserter(findings));
  }
  return findings;
}

}  // namespace matchbench
