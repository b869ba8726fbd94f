#include "model/description.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>

#include "matchbench/metric.hpp"

namespace matchbench {
namespace {

std::string described_text(const char* text) { return text != nullptr ? text : ""; }

OutputInfo* output_named(MetricInfo& metric, const std::string& name) {
  const auto found = std::ranges::find(metric.outputs, name, &OutputInfo::name);
  return found == metric.outputs.end() ? nullptr : &*found;
}

void take_heading(void* context, const char* title, const char* condition) {
  auto& metric = *static_cast<MetricInfo*>(context);
  metric.title = described_text(title);
  metric.condition = described_text(condition);
}

/// The first description of an output stands.
void take_output(void* context, const mb_output_description* said) {
  auto& metric = *static_cast<MetricInfo*>(context);
  OutputInfo* output = output_named(metric, described_text(said->name));
  if (output == nullptr || !output->label.empty()) return;
  const auto sibling = [&](const char* name) {
    return output_named(metric, described_text(name)) != nullptr ? name : "";
  };
  output->label = described_text(said->label);
  if (output->label.empty()) std::ranges::replace(output->label = output->name, '_', ' ');
  output->long_label = described_text(said->long_label);
  output->meaning = described_text(said->meaning);
  if (said->role <= MB_OUTPUT_ROLE_THRESHOLD) output->role = static_cast<OutputRole>(said->role);
  output->percent =
      said->unit == MB_UNIT_PERCENT || (said->unit == MB_UNIT_BY_TYPE && output->type >= MB_OUTPUT_OF_MATED &&
                                        output->type != MB_OUTPUT_OF_CURVE);
  output->by_rank = (said->flags & MB_OUTPUT_BY_RANK) != 0;
  output->events = sibling(said->events);
  output->trials = sibling(said->trials);
}

void take_series(void* context, const mb_series_description* said) {
  const auto axis = [](const mb_axis& one) {
    return AxisInfo{described_text(one.label), one.scale, one.unit == MB_UNIT_PERCENT};
  };
  static_cast<MetricInfo*>(context)->series.push_back(
      {described_text(said->name), described_text(said->title), described_text(said->heading),
       described_text(said->explanation), axis(said->x), axis(said->y), said->mark});
}

mb_describer describer_of(MetricInfo& metric) {
  return {sizeof(mb_describer), &metric, take_heading, take_output, take_series};
}

}  // namespace

void read_descriptions(const mb_metric& calls, const void* self, MetricInfo& metric) {
  const mb_describer describer = describer_of(metric);
  if (calls.describe != nullptr) calls.describe(self, &describer);
}

void complete_descriptions(MetricInfo& metric) {
  const mb_describer raw = describer_of(metric);
  const mb::Describer about(raw);
  mb::OperatingPoint::describe_outputs(about);
  mb::DecisionMetric::describe_rates(about);
  for (const OutputInfo& output : metric.outputs) {
    const bool of_trials = output.type >= MB_OUTPUT_OF_MATED && output.type != MB_OUTPUT_OF_CURVE;
    const bool of_non_mated =
        output.type == MB_OUTPUT_OF_NON_MATED || output.type == MB_OUTPUT_OF_NON_MATED_SEARCHES;
    const mb::Role role = !of_trials                          ? mb::Role::other
                          : output.better > 0                 ? mb::Role::success_rate
                          : output.better < 0 || of_non_mated ? mb::Role::error_rate
                                                              : mb::Role::other;
    about.output(
        {.name = output.name.c_str(), .role = role, .by_rank = output.type == MB_OUTPUT_OF_MATED_SEARCHES});
  }
  if (metric.title.empty()) std::ranges::replace(metric.title = metric.plugin, '_', ' ');
}

void tell_apart(std::vector<MetricInfo>& metrics) {
  std::map<std::string, std::vector<MetricInfo*>> namesakes;
  for (MetricInfo& metric : metrics) {
    const std::string label = metric.outputs.empty() ? "" : metric.outputs[0].label;
    namesakes[fmt::format("{}|{}|{}|{}|{}|{}", metric.title, label, metric.condition, metric.fmr,
                          metric.threshold, metric.threshold_from)]
        .push_back(&metric);
  }
  for (const auto& [words, alike] : namesakes) {
    if (alike.size() == 1) continue;
    for (MetricInfo* metric : alike)
      metric->condition += (metric->condition.empty() ? "(" : " (") + metric->name + ")";
  }
}

}  // namespace matchbench
