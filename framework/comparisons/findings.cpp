#include "comparisons/findings.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/lists.hpp"
#include "comparisons/operating_points.hpp"
#include "stats/inference/intervals.hpp"

namespace matchbench {
namespace {

bool is_supported(const Candidate& candidate) { return candidate.finding.verdict == Verdict::supported; }

/// Of the leads at tested target FMRs, the clearest. One at an FMR that people deploy comes before all
/// others.
const Candidate* headline(std::span<const Candidate> leads, std::span<const OperatingPoint> points) {
  const Candidate* best = nullptr;
  std::tuple<bool, bool, bool, bool, double> best_merit;
  for (const OperatingPoint& point : points) {
    const auto lead =
        std::ranges::find(leads, point.metric->name, [](const auto& one) { return one.finding.metric; });
    if (!point.tested || lead == leads.end()) continue;
    const std::tuple merit{point.deployed(), !point.rests_on_a_handful(), is_supported(*lead), point.steady(),
                           lead->clarity};
    if (best != nullptr && merit <= best_merit) continue;
    best = &*lead;
    best_merit = merit;
  }
  return best != nullptr || leads.empty() ? best : leads.data();
}

/// Names the target FMRs at which another system is ahead, unless that rests on a handful of false matches.
void find_reversals(Finding& finding, std::span<const Candidate> leads,
                    std::span<const OperatingPoint> points) {
  if (point_of(points, finding.metric) == nullptr) return;
  for (const auto& [other, clarity] : leads) {
    const OperatingPoint* point = point_of(points, other.metric);
    if (point == nullptr || other.first == finding.first || !(other.effect.value > 0) ||
        (!point->steady() && clarity < 2))
      continue;
    finding.reversed_at.push_back(other.metric);
    finding.reversed_by.push_back(other.first);
  }
}

/// One for each system, grouping and kind of error: at the operating point, unless only another supports one.
std::vector<Finding> clearest_gaps(std::span<const Candidate> gaps, const Results& results,
                                   const std::string& leader) {
  using Place = std::tuple<bool, std::ptrdiff_t, std::ptrdiff_t, std::string, std::uint32_t>;
  std::map<Place, const Candidate*> clearest;
  const auto merit = [&](const Candidate& gap) {
    return std::tuple(is_supported(gap), gap.finding.metric == results.operating_point, gap.clarity);
  };
  for (const Candidate& gap : gaps) {
    const Finding& finding = gap.finding;
    const Candidate*& best = clearest[{
        finding.system != leader,
        std::ranges::find(results.systems, finding.system, &SystemInfo::name) - results.systems.begin(),
        std::ranges::find(results.groupings, finding.grouping, &GroupingInfo::name) -
            results.groupings.begin(),
        is_failure_metric(finding.metric) ? finding.metric : "",
        find_output(results, finding.metric, finding.output)->type}];
    if (best == nullptr || merit(gap) > merit(*best)) best = &gap;
  }
  std::vector<Finding> findings;
  findings.reserve(clearest.size());
  for (const auto& entry : clearest) findings.push_back(entry.second->finding);
  std::ranges::stable_sort(findings, {}, &Finding::verdict);
  return findings;
}

/// How far the row is from passing: a fail counts most, and then how far the bound is past the limit.
std::tuple<bool, bool, double> shortfall(const RequirementRow& row) {
  const double past = row.at_least ? row.limit - row.bound : row.bound - row.limit;
  return {row.verdict == Verdict::fail, row.verdict != Verdict::pass, std::isnan(past) ? HUGE_VAL : past};
}

}  // namespace

Verdict verdict_of(double p_adjusted, double level) {
  if (std::isnan(p_adjusted)) return Verdict::untested;
  return p_adjusted < 1 - level ? Verdict::supported : Verdict::unresolved;
}

double adjusted_level(double level, double p, double p_adjusted, double tests) {
  return simultaneous_level(level, p > 0 && p_adjusted < 1 ? p_adjusted / p : tests);
}

Estimate size_of(Estimate difference) {
  if (!(difference.value < 0)) return difference;
  return {-difference.value, -difference.high, -difference.low, std::move(difference.note)};
}

void choose_findings(std::span<const Candidate> leads, std::vector<Finding> comparisons,
                     std::span<const Candidate> gaps, Results& results) {
  const auto points = operating_points(results);
  if (!points.empty()) results.operating_point = points[0].metric->name;
  std::string leader;
  if (const Candidate* lead = headline(leads, points)) {
    Finding& finding = results.findings.emplace_back(lead->finding);
    find_reversals(finding, leads, points);
    leader = finding.first;
    if (point_of(points, finding.metric) != nullptr) results.operating_point = finding.metric;
  }
  extend(results.findings, std::move(comparisons));
  extend(results.findings, clearest_gaps(gaps, results, leader));
  for (Finding& finding : results.findings) {
    if (const OperatingPoint* point = point_of(points, finding.metric))
      finding.allowed_false_matches = point->allowed;
    if (finding.verdict == Verdict::untested) finding.effect.low = finding.effect.high = undefined;
  }
}

void add_requirement_findings(Results& results) {
  std::vector<const RequirementRow*> deciding;
  for (const RequirementRow& row : results.requirements) {
    if (deciding.empty() || deciding.back()->requirement != row.requirement ||
        deciding.back()->system != row.system)
      deciding.push_back(&row);
    if (shortfall(row) > shortfall(*deciding.back())) deciding.back() = &row;
  }
  std::ranges::stable_sort(deciding, {}, [](const RequirementRow* row) {
    return std::pair(row->verdict != Verdict::fail, row->verdict == Verdict::pass);
  });
  std::vector<Finding> findings;
  findings.reserve(deciding.size());
  for (const RequirementRow* row : deciding) {
    findings.push_back({.kind = FindingKind::requirement,
                        .verdict = row->verdict,
                        .system = row->system,
                        .metric = row->metric,
                        .output = row->output,
                        .first = row->cohort,
                        .effect = {row->value, row->at_least ? row->bound : row->opposite_bound,
                                   row->at_least ? row->opposite_bound : row->bound, row->note},
                        .name = row->requirement});
  }
  results.findings.insert(results.findings.begin(), findings.begin(), findings.end());
}

}  // namespace matchbench
