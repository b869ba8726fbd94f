// Findings for the results of release 0.1.0, which held the tests but no verdicts. Their intervals were not
// adjusted for other tests, so they are left out wherever they could contradict a verdict.
#include <algorithm>
#include <cmath>

#include "base/lists.hpp"
#include "comparisons/contrast.hpp"
#include "comparisons/declared_findings.hpp"
#include "comparisons/findings.hpp"
#include "comparisons/operating_points.hpp"

namespace matchbench {
namespace {

ComparisonKind kind_by_rows(const Results& results, const std::string& comparison) {
  const auto has = [&](std::string_view term, std::string_view output) {
    return std::ranges::any_of(results.comparisons, [&](const ComparisonRow& row) {
      return row.comparison == comparison && row.term == term && row.output == output;
    });
  };
  if (has("interaction", "crossover")) return ComparisonKind::interaction;
  if (has("interaction", "f")) return ComparisonKind::anova;
  if (has("difference", "standard_error")) return ComparisonKind::difference;
  return has("origin", "difference") ? ComparisonKind::permutation : ComparisonKind::stability;
}

/// A row of a `gaps` or `best` dataset, still without its sides and its verdict.
Candidate stored_candidate(FindingKind kind, const Dataset& dataset, std::size_t row,
                           const std::string& system) {
  const Estimate effect = size_of(estimate_at(dataset, "difference", row));
  return {{.kind = kind,
           .system = system,
           .metric = dataset.keys.at("metric"),
           .output = dataset.keys.at("output"),
           .effect = effect},
          effect.low < effect.value ? 2 * effect.value / (effect.value - effect.low) : 0};
}

/// Null where no finding can rest on the dataset's figure.
const OutputInfo* usable_output(const Results& results, std::span<const OperatingPoint> points,
                                const Dataset& dataset) {
  const MetricInfo* metric = find_named(results.metric_infos, dataset.keys.at("metric"));
  if (metric == nullptr) return nullptr;
  const OperatingPoint* point = point_of(points, metric->name);
  if (point != nullptr ? point->allowed == 0
                       : metric->threshold_from == ThresholdFrom::cohort && !points.empty())
    return nullptr;
  return find_named(metric->outputs, dataset.keys.at("output"));
}

Candidate stored_lead(const Dataset& best) {
  Candidate lead = stored_candidate(FindingKind::lead, best, 0, best.texts.at("system").at(0));
  Finding& finding = lead.finding;
  finding.first = finding.system;
  finding.second = best.texts.at("runner_up").at(0);
  if (!std::isnan(finding.effect.low))
    finding.verdict = finding.effect.low > 0 ? Verdict::supported : Verdict::unresolved;
  return lead;
}

Candidate stored_gap(const Dataset& gaps, std::size_t row, const OutputInfo& output, double level) {
  Candidate gap = stored_candidate(FindingKind::gap, gaps, row, gaps.keys.at("system"));
  Finding& finding = gap.finding;
  finding.grouping = gaps.keys.at("grouping");
  finding.first = gaps.texts.at("cohort").at(row);
  finding.second = gaps.texts.at("other").at(row);
  if (good_direction(output) <= 0) std::swap(finding.first, finding.second);
  finding.p_adjusted = gaps.numbers.at("p_holm").at(row);
  finding.verdict = verdict_of(finding.p_adjusted, level);
  return gap;
}

Candidate trusted(Candidate candidate, const Results& results) {
  Finding& finding = candidate.finding;
  if (has_subject_ids(results, finding.system)) return candidate;
  finding.verdict = Verdict::untested;
  finding.p_adjusted = undefined;
  finding.effect.note = no_subject_ids;
  return candidate;
}

}  // namespace

void upgrade_findings(Results& results) {
  const auto points = operating_points(results);
  std::vector<Candidate> leads;
  std::vector<Candidate> gaps;
  for (Dataset& dataset : results.datasets) {
    if (dataset.kind == "compared") {
      const auto kind = kind_by_rows(results, dataset.keys.at("comparison"));
      dataset.keys["kind"] = comparison_kind_names.at(static_cast<std::size_t>(kind));
    }
    if (dataset.kind != "best" && dataset.kind != "gaps") continue;
    const OutputInfo* output = usable_output(results, points, dataset);
    if (output == nullptr) continue;
    const auto& cohorts = dataset.texts.at("cohort");
    if (dataset.kind == "best" && cohorts.at(0) == "all")
      leads.push_back(trusted(stored_lead(dataset), results));
    for (std::size_t row = 0; dataset.kind == "gaps" && row < cohorts.size(); ++row)
      gaps.push_back(trusted(stored_gap(dataset, row, *output, results.level), results));
  }
  choose_findings(leads, declared_findings(results, {}, false), gaps, results);
  for (Finding& finding : results.findings) {
    if ((finding.effect.low > 0) != (finding.verdict == Verdict::supported))
      finding.effect.low = finding.effect.high = undefined;
  }
}

}  // namespace matchbench
