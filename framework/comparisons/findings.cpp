// The comparisons that nobody has to ask for: gaps between cohorts, and the best system in each cohort.
// They search many pairs, some of tiny cohorts, so they are more cautious than a declared comparison.
#include <algorithm>
#include <cmath>

#include "comparisons/writer.hpp"
#include "stats/intervals.hpp"
#include "stats/significance.hpp"

namespace matchbench {
namespace {

/// Enough for every pair of six cohorts. Of more, the clearest are listed and all are corrected for.
constexpr std::size_t most_listed_gaps = 15;

/// Two figures of one kind, named after their cohorts.
struct CohortGap {
  const ContrastTerm *higher, *lower;
  double clarity;  ///< The difference over its margin.
};

/// The margins below and above a difference that the two figures' own intervals imply (Zou and Donner,
/// 2008). Unlike the replicates' spread, they do not vanish for a small cohort with few errors.
Interval margins_from_own_intervals(const Estimate& higher, const Estimate& lower) {
  const auto length = [](double x, double y) { return std::sqrt(x * x + y * y); };
  return {length(higher.value - higher.low, lower.high - lower.value),
          length(higher.high - higher.value, lower.value - lower.low)};
}

std::vector<CohortGap> clearest_gaps(const std::vector<ContrastTerm>& cohorts) {
  std::vector<CohortGap> gaps;
  const auto keep_clearest = [&] {
    std::ranges::stable_sort(gaps, std::greater(), &CohortGap::clarity);
    gaps.resize(std::min(gaps.size(), most_listed_gaps));
  };
  double least_kept = -1;
  for (std::size_t i = 0; i < cohorts.size(); ++i) {
    for (std::size_t j = i + 1; j < cohorts.size(); ++j) {
      CohortGap gap{&cohorts[i], &cohorts[j], 0};
      if (gap.higher->figure->estimate.value < gap.lower->figure->estimate.value)
        std::swap(gap.higher, gap.lower);
      const Estimate& higher = gap.higher->figure->estimate;
      const Estimate& lower = gap.lower->figure->estimate;
      const double margin = margins_from_own_intervals(higher, lower).low;
      if (margin > 0) gap.clarity = (higher.value - lower.value) / margin;
      if (gap.clarity > least_kept) gaps.push_back(gap);
      if (gaps.size() < 2 * most_listed_gaps) continue;
      keep_clearest();
      least_kept = gaps.back().clarity;
    }
  }
  keep_clearest();
  return gaps;
}

void add_gap(const CohortGap& gap, double level, Dataset& dataset) {
  const std::array terms{*gap.higher, ContrastTerm{gap.lower->figure, -1}};
  Contrast contrast = contrast_of(terms, level);
  Estimate& difference = contrast.difference;
  if (!std::isnan(contrast.p)) {
    const Interval margins =
        margins_from_own_intervals(gap.higher->figure->estimate, gap.lower->figure->estimate);
    difference.low = std::min(difference.low, difference.value - margins.low);
    difference.high = std::max(difference.high, difference.value + margins.high);
    contrast.p = std::max(contrast.p, normal_p(gap.clarity * normal_quantile(level)));
  }
  dataset.numbers["difference"].push_back(difference.value);
  dataset.numbers["low"].push_back(difference.low);
  dataset.numbers["high"].push_back(difference.high);
  dataset.numbers["p"].push_back(contrast.p);
  dataset.texts["cohort"].push_back(gap.higher->name);
  dataset.texts["other"].push_back(gap.lower->name);
}

bool is_tested_for_gaps(const MetricInfo& metric, const OutputInfo& output) {
  // Thresholds set in each cohort make the cohorts' FMRs equal by construction.
  const bool is_fmr = output.type == MB_OUTPUT_OF_NON_MATED || output.type == MB_OUTPUT_OF_NON_MATED_SEARCHES;
  return is_fmr ? metric.threshold_from != "cohort" : output.better != 0;
}

/// The groupings under `cohorts`, but not the FMR matrix nor those that tell single raters apart.
std::vector<const GroupingInfo*> searched_groupings(const Experiment& experiment, const Results& results) {
  std::vector<const GroupingInfo*> groupings;
  for (const GroupingInfo& grouping : results.groupings) {
    const CohortKey key = CohortKey::parse(grouping.name);
    const bool listed = std::ranges::any_of(experiment.cohorts, [&](const auto& names) {
      return std::ranges::equal(names, key.attributes(), {}, &AttributeName::name);
    });
    if (listed && !grouping.crossed && !key.has("rater")) groupings.push_back(&grouping);
  }
  return groupings;
}

class FindingSearch {
 public:
  FindingSearch(const Experiment& experiment, const FigureFinder& figures, const Results& results)
      : figures_(figures),
        systems_(results.systems),
        groupings_(searched_groupings(experiment, results)),
        level_(experiment.intervals.level) {}

  void add_gaps(const MetricInfo& metric, const OutputInfo& output) {
    for (const SystemInfo& system : systems_) {
      for (const GroupingInfo* grouping : groupings_) {
        std::vector<ContrastTerm> cohorts;
        for (const std::string& cohort : grouping->cohorts) {
          const Figure* figure = figures_.find({system.name, cohort, metric.name, output.name});
          if (figure != nullptr && figure->estimate.low < figure->estimate.high)
            cohorts.push_back({figure, 1, cohort});
        }
        if (cohorts.size() < 2) continue;
        Dataset& dataset = gaps_.emplace_back(Dataset{"gaps",
                                                      {{"system", system.name},
                                                       {"grouping", grouping->name},
                                                       {"metric", metric.name},
                                                       {"output", output.name}}});
        for (const CohortGap& gap : clearest_gaps(cohorts)) add_gap(gap, level_, dataset);
        unlisted_ += cohorts.size() * (cohorts.size() - 1) / 2 - dataset.numbers["p"].size();
      }
    }
  }

  void add_best(const MetricInfo& metric, const OutputInfo& output) {
    Dataset dataset{"best", {{"metric", metric.name}, {"output", output.name}}};
    add_leader("all", metric, output, dataset);
    for (const GroupingInfo* grouping : groupings_) {
      add_leader(grouping->name, metric, output, dataset);
      for (const std::string& cohort : grouping->cohorts) add_leader(cohort, metric, output, dataset);
    }
    if (!dataset.texts.empty()) best_.push_back(std::move(dataset));
  }

  /// All the gaps of a run are one family, so the chance of any false finding among them is bounded.
  void finish(std::vector<Dataset>& datasets) {
    std::vector<double> p;
    for (Dataset& dataset : gaps_) std::ranges::copy(dataset.numbers["p"], std::back_inserter(p));
    const std::vector<double> adjusted = holm(p, static_cast<double>(unlisted_));
    auto next = adjusted.begin();
    for (Dataset& dataset : gaps_) {
      const auto count = std::ssize(dataset.numbers["p"]);
      dataset.numbers["p_holm"].assign(next, next + count);
      next += count;
    }
    std::ranges::move(gaps_, std::back_inserter(datasets));
    std::ranges::move(best_, std::back_inserter(datasets));
  }

 private:
  /// The largest set of systems that were evaluated on equal numbers of pairs.
  std::vector<ContrastTerm> rivals(const std::string& cohort, const MetricInfo& metric,
                                   const OutputInfo& output) const {
    std::map<std::pair<double, double>, std::vector<ContrastTerm>> by_counts;
    std::vector<ContrastTerm>* largest = &by_counts[{-1, -1}];
    for (const SystemInfo& system : systems_) {
      const Figure* figure = figures_.find({system.name, cohort, metric.name, output.name});
      if (figure == nullptr || !std::isfinite(figure->estimate.value)) continue;
      auto& same = by_counts[figures_.pair_counts(system.name, "all")];
      same.push_back({figure, 1, system.name});
      if (same.size() > largest->size()) largest = &same;
    }
    return *largest;
  }

  /// The interval holds for every pair of systems at once, as the two were picked after seeing the data.
  void add_leader(const std::string& cohort, const MetricInfo& metric, const OutputInfo& output,
                  Dataset& dataset) const {
    std::vector<ContrastTerm> ranked = rivals(cohort, metric, output);
    if (ranked.size() < 2) return;
    std::ranges::stable_sort(ranked, {},
                             [&](const auto& term) { return -output.better * term.figure->estimate.value; });
    const auto pairs = static_cast<double>(ranked.size() * (ranked.size() - 1)) / 2;
    const auto lead_over = [&](const ContrastTerm& rival) {
      return contrast_of(std::array{ranked[0], ContrastTerm{rival.figure, -1}},
                         simultaneous_level(level_, pairs))
          .difference;
    };
    // The first that is not clearly beaten, so that a clear lead over the runner-up is one over all.
    auto runner_up = std::find_if_not(ranked.begin() + 1, ranked.end(), [&](const ContrastTerm& rival) {
      const Estimate lead = lead_over(rival);
      return lead.low > 0 || lead.high < 0;
    });
    if (runner_up == ranked.end()) runner_up = ranked.begin() + 1;
    const Estimate lead = lead_over(*runner_up);
    dataset.numbers["difference"].push_back(lead.value);
    dataset.numbers["low"].push_back(lead.low);
    dataset.numbers["high"].push_back(lead.high);
    dataset.texts["cohort"].push_back(cohort);
    dataset.texts["system"].push_back(ranked[0].name);
    dataset.texts["runner_up"].push_back(runner_up->name);
  }

  const FigureFinder& figures_;
  const std::vector<SystemInfo>& systems_;
  std::vector<const GroupingInfo*> groupings_;
  double level_;
  std::vector<Dataset> gaps_, best_;
  std::size_t unlisted_ = 0;
};

}  // namespace

void add_automatic_findings(const Experiment& experiment, const FigureFinder& figures, Results& results) {
  FindingSearch search(experiment, figures, results);
  for (const MetricInfo& metric : results.metric_infos) {
    for (const OutputInfo& output : metric.outputs) {
      if (is_tested_for_gaps(metric, output)) search.add_gaps(metric, output);
      // One number is a different operating point in each system's units, so it cannot rank them.
      if (output.better != 0 && !metric.options.contains("threshold")) search.add_best(metric, output);
    }
  }
  search.finish(results.datasets);
}

}  // namespace matchbench
