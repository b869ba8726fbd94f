// The best system by each figure, on all pairs and in each cohort.
#include <algorithm>
#include <cmath>
#include <map>

#include "comparisons/searches.hpp"

namespace matchbench {
namespace {

/// The systems that can be ranked by one figure, the best first.
class Ranking {
 public:
  Ranking(const FigureFinder& figures, const Results& results, const std::string& cohort,
          const MetricInfo& metric, const OutputInfo& output) {
    std::map<std::pair<double, double>, std::vector<ContrastTerm>> by_counts;
    std::vector<ContrastTerm>* largest = &by_counts[{-1, -1}];
    for (const SystemInfo& system : results.systems) {
      const Figure* figure = figures.find({system.name, cohort, metric.name, output.name});
      if (figure == nullptr || !std::isfinite(figure->estimate.value)) continue;
      auto& same = by_counts[figures.pair_counts(system.name, "all")];
      same.push_back({figure, 1, system.name});
      if (same.size() > largest->size()) largest = &same;
    }
    ranked = std::exchange(*largest, {});
    for (const auto& entry : by_counts) {
      for (const ContrastTerm& other : entry.second) unranked.push_back(other.name);
    }
    std::ranges::stable_sort(ranked, {},
                             [&](const auto& term) { return -output.better * term.figure->estimate.value; });
  }

  /// The two were picked after seeing the data, so every pair counts as a test.
  double pairs() const { return static_cast<double>(ranked.size() * (ranked.size() - 1)) / 2; }

  Contrast lead_over(const ContrastTerm& rival) const {
    return Contrast(std::array{ranked[0], ContrastTerm{rival.figure, -1, rival.name}});
  }

  /// The first that is not clearly beaten at `level`, so that a clear lead over it is one over all.
  const ContrastTerm& runner_up(double level) const {
    const auto found = std::find_if_not(ranked.begin() + 1, ranked.end(), [&](const ContrastTerm& rival) {
      return lead_over(rival).p < 1 - level;
    });
    return found == ranked.end() ? ranked[1] : *found;
  }

  std::vector<ContrastTerm> ranked;   ///< The largest set that was evaluated on equal numbers of pairs.
  std::vector<std::string> unranked;  ///< The others.
};

void add_best(const Ranking& ranking, const std::string& cohort, double level, Dataset& dataset) {
  const double simultaneous = simultaneous_level(level, ranking.pairs());
  const ContrastTerm& rival = ranking.runner_up(simultaneous);
  add_estimate(dataset, "difference", ranking.lead_over(rival).difference(simultaneous));
  add_texts(dataset, {{"cohort", cohort}, {"system", ranking.ranked[0].name}, {"runner_up", rival.name}});
}

Candidate lead_of(const Ranking& ranking, const MetricInfo& metric, const OutputInfo& output,
                  const SearchScope& scope) {
  // The clearest of the leads at the tested FMRs is shown, so each counts as a test too.
  const auto looks = std::ranges::count_if(
      scope.points, [](const OperatingPoint& point) { return point.tested && !std::isnan(point.allowed); });
  const double tests = ranking.pairs() * static_cast<double>(std::max<std::ptrdiff_t>(looks, 1));
  const double level = simultaneous_level(scope.level, tests);
  const ContrastTerm& leader = ranking.ranked[0];
  const ContrastTerm& rival = ranking.runner_up(level);
  const Contrast lead = ranking.lead_over(rival);
  Finding finding{.kind = FindingKind::lead,
                  .system = leader.name,
                  .metric = metric.name,
                  .output = output.name,
                  .first = leader.name,
                  .second = rival.name,
                  .effect = size_of(lead.difference(level)),
                  .first_errors = errors_behind(*leader.figure, output),
                  .second_errors = errors_behind(*rival.figure, output),
                  .unranked = ranking.unranked,
                  .cohort = "all"};
  if (lead.people_unknown && finding.effect.note.empty()) finding.effect.note = no_subject_ids;
  if (!lead.people_unknown && !std::isnan(lead.p)) finding.p_adjusted = std::min(1.0, lead.p * tests);
  finding.verdict = verdict_of(finding.p_adjusted, scope.level);
  return {finding, std::isnan(lead.p) ? 0 : std::abs(lead.value) / lead.standard_error};
}

std::vector<std::string> ranked_cohorts(const SearchScope& scope) {
  std::vector<std::string> cohorts{"all"};
  for (const GroupingInfo* grouping : scope.groupings) {
    cohorts.push_back(grouping->name);
    cohorts.insert(cohorts.end(), grouping->cohorts.begin(), grouping->cohorts.end());
  }
  return cohorts;
}

}  // namespace

std::vector<Candidate> find_leads(const SearchScope& scope, Results& results) {
  const auto cohorts = ranked_cohorts(scope);
  std::vector<Candidate> leads;
  for (const MetricInfo& metric : results.metric_infos) {
    // One number is a different operating point in each system's units, so it cannot rank them.
    if (results.systems.size() < 2 || !std::isnan(metric.threshold)) continue;
    for (const OutputInfo& output : metric.outputs) {
      if (output.better == 0) continue;
      Dataset dataset{"best", {{"metric", metric.name}, {"output", output.name}}};
      for (const std::string& cohort : cohorts) {
        const Ranking ranking(scope.figures, results, cohort, metric, output);
        if (ranking.ranked.size() < 2) continue;
        add_best(ranking, cohort, scope.level, dataset);
        if (cohort == "all" && ranking.ranked[0].figure->estimate.sided == Sided::both &&
            (leads.empty() || leads.back().finding.metric != metric.name))
          leads.push_back(lead_of(ranking, metric, output, scope));
      }
      if (!dataset.texts.empty()) results.datasets.push_back(std::move(dataset));
    }
  }
  return leads;
}

}  // namespace matchbench
