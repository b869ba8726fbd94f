#include "report/view.hpp"

#include <algorithm>

namespace matchbench {

ResultsView::ResultsView(const Results& results) : results_(results), cohorts_{"all"} {
  for (const auto& row : results.metrics) {
    rows_[{row.system, row.cohort, row.metric, row.output}] = &row.estimate;
  }
  for (const auto& system : results.systems) {
    const auto first = rows_.lower_bound({system.name});
    if (first != rows_.end() && first->first[0] == system.name) systems_.push_back(system.name);
  }
  for (const auto& grouping : results.groupings) {
    if (grouping.crossed) continue;
    for (const auto& cohort : grouping.cohorts) add_distinct(cohorts_, cohort);
  }
  for (const auto& metric : results.metric_infos) {
    auto lead = std::ranges::find_if(metric.outputs, [](const auto& output) { return output.better != 0; });
    if (lead == metric.outputs.end()) lead = metric.outputs.begin();
    if (lead == metric.outputs.end() || metric.name == "counts") continue;
    measures_.push_back({&metric, &*lead});
    const auto fmr = measure(metric.name, "fmr");
    if (fmr.metric != nullptr && fmr.output != &*lead && metric.threshold_from != "cohort") {
      measures_.push_back(fmr);
    }
  }
}

const Estimate* ResultsView::find(std::string_view system, std::string_view cohort, std::string_view metric,
                                  std::string_view output) const {
  const auto row = rows_.find({system, cohort, metric, output});
  return row == rows_.end() ? nullptr : row->second;
}

const Estimate* ResultsView::find(std::string_view system, std::string_view cohort, Measure measure) const {
  return find(system, cohort, measure.metric->name, measure.output->name);
}

double ResultsView::value(std::string_view system, std::string_view cohort, std::string_view metric,
                          std::string_view output) const {
  const auto* estimate = find(system, cohort, metric, output);
  return estimate == nullptr ? undefined : estimate->value;
}

Measure ResultsView::measure(std::string_view metric, std::string_view output) const {
  const auto info = std::ranges::find(results_.metric_infos, metric, &MetricInfo::name);
  if (info == results_.metric_infos.end()) return {};
  const auto found = std::ranges::find(info->outputs, output, &OutputInfo::name);
  return found == info->outputs.end() ? Measure{} : Measure{&*info, &*found};
}

std::vector<const Dataset*> ResultsView::datasets(std::string_view kind, const Properties& keys) const {
  std::vector<const Dataset*> found;
  for (const auto& dataset : results_.datasets) {
    if (dataset.kind == kind && std::ranges::includes(dataset.keys, keys)) found.push_back(&dataset);
  }
  return found;
}

std::string property(const Properties& properties, const std::string& name) {
  return properties.contains(name) ? properties.at(name) : "";
}

std::span<const double> number_column(const Dataset& dataset, const std::string& name) {
  if (!dataset.numbers.contains(name)) return {};
  return dataset.numbers.at(name);
}

std::span<const std::string> text_column(const Dataset& dataset, const std::string& name) {
  if (!dataset.texts.contains(name)) return {};
  return dataset.texts.at(name);
}

std::size_t add_distinct(std::vector<std::string>& items, const std::string& item) {
  const auto place = static_cast<std::size_t>(std::ranges::find(items, item) - items.begin());
  if (place == items.size()) items.push_back(item);
  return place;
}

}  // namespace matchbench
