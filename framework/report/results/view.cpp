#include "report/results/view.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>

#include "base/results/cohort_key.hpp"
#include "comparisons/operating_points.hpp"
#include "matchbench/abi.h"

namespace matchbench {

Measure rate_of(const MetricInfo& metric, std::uint32_t type, OutputRole role) {
  for (const auto& output : metric.outputs) {
    if (output.type == type && output.role == role) return {&metric, &output};
  }
  return {};
}

Measure threshold_output(const MetricInfo& metric) {
  const auto found = std::ranges::find(metric.outputs, OutputRole::threshold, &OutputInfo::role);
  return found == metric.outputs.end() ? Measure{} : Measure{&metric, &*found};
}

bool is_fmr(Measure measure) { return measure.metric != nullptr && measure == fmr_of(*measure.metric); }

bool is_fnmr(Measure measure) { return measure.metric != nullptr && measure == fnmr_of(*measure.metric); }

std::size_t ResultsView::RowHash::operator()(const RowKey& key) const {
  std::size_t hash = 0;
  for (const auto part : key) hash = 31 * hash + std::hash<std::string_view>()(part);
  return hash;
}

ResultsView::ResultsView(const Results& results) : results_(results), cohorts_{"all"} {
  rows_.reserve(results.metrics.size());
  std::set<std::string_view> with_pairs;
  std::set<std::string_view> measured;
  for (const auto& row : results.metrics) {
    rows_[{row.system, row.cohort, row.metric, row.output}] = &row.estimate;
    (is_counts(row.metric) || is_failure_metric(row.metric) ? with_pairs : measured).insert(row.system);
  }
  for (const auto& system : results.systems) {
    if ((measured.empty() ? with_pairs : measured).contains(system.name)) systems_.push_back(system.name);
  }
  for (const auto& grouping : results.groupings) {
    if (!is_charted(grouping)) continue;
    for (const auto& cohort : grouping.cohorts) add_distinct(cohorts_, cohort);
  }
  for (const auto& metric : results.metric_infos) {
    auto lead = std::ranges::find_if(metric.outputs, [](const auto& output) { return output.better != 0; });
    if (lead == metric.outputs.end()) lead = metric.outputs.begin();
    if (lead == metric.outputs.end()) continue;
    measures_.push_back({&metric, &*lead});
    const auto fmr = fmr_of(metric);
    if (fmr.metric != nullptr && is_fnmr(measures_.back()) &&
        metric.threshold_from != ThresholdFrom::cohort) {
      measures_.push_back(fmr);
    }
  }
  choose_featured();
}

void ResultsView::choose_featured() {
  const MetricInfo* point = find_named(results_.metric_infos, results_.operating_point);
  constexpr double usual_fmr = 1e-3;
  const double wanted = point != nullptr && point->fmr > 0 ? point->fmr : usual_fmr;
  const auto distance = [&](Measure one) { return std::abs(std::log(one.metric->fmr / wanted)); };
  std::ranges::copy_if(measures_, std::back_inserter(featured_), [&](Measure measure) {
    return std::ranges::none_of(measures_, [&](Measure other) {
      return other.metric->plugin == measure.metric->plugin && other.metric->over == measure.metric->over &&
             other.metric->threshold_from == measure.metric->threshold_from &&
             distance(other) < distance(measure);
    });
  });
  std::ranges::stable_sort(featured_, {}, [&](Measure one) {
    if (one.metric->name == results_.operating_point) return 0;
    if (fnmr_of(*one.metric).metric == nullptr) return 3;
    return one.metric->threshold_from == ThresholdFrom::cohort ? 2 : 1;
  });
}

Caption ResultsView::caption(std::string_view section, const std::string& name) const {
  const auto found = std::ranges::find_if(
      results_.captions, [&](const Caption& one) { return one.section == section && one.name == name; });
  return found == results_.captions.end() ? Caption{} : *found;
}

std::string ResultsView::title(std::string_view section, const std::string& name) const {
  const std::string given = caption(section, name).title;
  return given.empty() ? name : given;
}

const Estimate* ResultsView::find(std::string_view system, std::string_view cohort, std::string_view metric,
                                  std::string_view output) const {
  const auto row = rows_.find({system, cohort, metric, output});
  return row == rows_.end() ? nullptr : row->second;
}

const Estimate* ResultsView::find(std::string_view system, std::string_view cohort, Measure measure) const {
  return measure.metric == nullptr ? nullptr
                                   : find(system, cohort, measure.metric->name, measure.output->name);
}

double ResultsView::value(std::string_view system, std::string_view cohort, Measure measure) const {
  const auto* estimate = find(system, cohort, measure);
  return estimate == nullptr ? undefined : estimate->value;
}

double ResultsView::value(std::string_view system, std::string_view cohort, std::string_view metric,
                          std::string_view output) const {
  const auto* estimate = find(system, cohort, metric, output);
  return estimate == nullptr ? undefined : estimate->value;
}

Measure ResultsView::measure(std::string_view metric, std::string_view output) const {
  const OutputInfo* found = find_output(results_, metric, output);
  return found == nullptr ? Measure{} : Measure{find_named(results_.metric_infos, metric), found};
}

std::vector<const Dataset*> ResultsView::datasets(std::string_view kind, const Properties& keys) const {
  std::vector<const Dataset*> found;
  for (const auto& dataset : results_.datasets) {
    if (dataset.kind == kind && std::ranges::includes(dataset.keys, keys)) found.push_back(&dataset);
  }
  return found;
}

bool is_charted(const GroupingInfo& grouping) {
  return !grouping.crossed && !CohortKey::parse(grouping.name).has("rater");
}

std::optional<PooledRate> pooled_rate(const ResultsView& view, const std::string& system,
                                      const std::string& grouping, Measure measure) {
  if (!is_fmr(measure)) return std::nullopt;
  for (const auto* pooled : view.datasets("within_cohorts", {{"system", system}, {"grouping", grouping}})) {
    for (std::size_t row = 0; row < dataset_rows(*pooled); ++row) {
      if (text_at(*pooled, "metric", row) == measure.metric->name &&
          text_at(*pooled, "output", row) == measure.output->name)
        return PooledRate{estimate_at(*pooled, "value", row), number_at(*pooled, "false_matches", row),
                          number_at(*pooled, "non_mated", row)};
    }
  }
  return std::nullopt;
}

const SystemInfo& system_info(const ResultsView& view, const std::string& name) {
  return *find_named(view.results().systems, name);
}

std::vector<std::string> fusions_first(const ResultsView& view) {
  auto systems = view.systems();
  std::ranges::stable_partition(
      systems, [&](const auto& name) { return system_info(view, name).kind == SystemKind::fusion; });
  return systems;
}

Estimate long_estimate(const LongRows& rows, std::string_view place, std::string_view output) {
  const auto found = std::ranges::find_if(
      rows, [&](const LongRow& row) { return row.place == place && row.output == output; });
  return found == rows.end() ? Estimate{} : *found->estimate;
}

}  // namespace matchbench
