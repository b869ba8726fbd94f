#include "model/description.hpp"

#include <fmt/core.h>
#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "matchbench/metric.hpp"

namespace matchbench {
namespace {

void take_heading(void* context, const char* title, const char* condition) {
  auto& metric = *static_cast<MetricInfo*>(context);
  metric.title = text_or_empty(title);
  metric.condition = text_or_empty(condition);
}

/// The first description of an output stands.
void take_output(void* context, const mb_output_description* said) {
  auto& metric = *static_cast<MetricInfo*>(context);
  OutputInfo* output = find_named(metric.outputs, text_or_empty(said->name));
  if (output == nullptr || !output->label.empty()) return;
  const auto sibling = [&](const char* name) {
    return find_named(metric.outputs, text_or_empty(name)) != nullptr ? name : "";
  };
  output->label = text_or_empty(said->label);
  if (output->label.empty()) output->label = spaced(output->name);
  output->long_label = text_or_empty(said->long_label);
  output->meaning = text_or_empty(said->meaning);
  if (said->role <= MB_OUTPUT_ROLE_THRESHOLD) output->role = static_cast<OutputRole>(said->role);
  output->percent =
      said->unit == MB_UNIT_PERCENT || (said->unit == MB_UNIT_BY_TYPE && output->type >= MB_OUTPUT_OF_MATED &&
                                        output->type != MB_OUTPUT_OF_CURVE);
  output->by_rank = (said->flags & MB_OUTPUT_BY_RANK) != 0;
  output->events = sibling(said->events);
  output->trials = sibling(said->trials);
}

void take_series(void* context, const mb_series_description* said) {
  static_cast<MetricInfo*>(context)->series.push_back(
      {text_or_empty(said->name), text_or_empty(said->title), text_or_empty(said->heading),
       text_or_empty(said->explanation), axis_info(said->x), axis_info(said->y), said->mark});
}

mb_describer describer_of(MetricInfo& metric) {
  return {sizeof(mb_describer), &metric, take_heading, take_output, take_series};
}

}  // namespace

AxisInfo axis_info(const mb_axis& axis) {
  return {text_or_empty(axis.label), axis.scale, axis.unit == MB_UNIT_PERCENT};
}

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
  if (metric.title.empty()) metric.title = spaced(metric.plugin);
}

void tell_apart(std::vector<MetricInfo>& metrics) {
  std::map<std::pair<std::string, ThresholdFrom>, std::vector<MetricInfo*>> namesakes;
  for (MetricInfo& metric : metrics) {
    const std::string label = metric.outputs.empty() ? "" : metric.outputs[0].label;
    const std::string words =
        fmt::format("{}|{}|{}|{}|{}", metric.title, label, metric.condition, metric.fmr, metric.threshold);
    namesakes[{words, metric.threshold_from}].push_back(&metric);
  }
  for (const auto& [words, alike] : namesakes) {
    if (alike.size() == 1) continue;
    for (MetricInfo* metric : alike)
      metric->condition += (metric->condition.empty() ? "(" : " (") + metric->name + ")";
  }
}

void describe_over(Over over, MetricInfo& metric) {
  metric.over = over;
  if (over == Over::comparisons) return;
  metric.condition += metric.condition.empty() ? "" : " ";
  metric.condition += over == Over::completed ? "over completed comparisons" : "over transactions";
  if (over != Over::transactions) return;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> words{
      {{"FNMR", "FRR"},
       {"FMR", "FAR"},
       {"false non-matches", "false rejects"},
       {"false matches", "false accepts"},
       {"false non-match", "false reject"},
       {"false match", "false accept"},
       {"two samples of the same person are", "a person's own transaction is"},
       {"samples of two different people are", "a transaction against someone else's reference is"}}};
  const auto reword = [&](std::string& text) {
    for (const auto& [from, to] : words) boost::replace_all(text, from, to);
  };
  reword(metric.title);
  for (OutputInfo& output : metric.outputs) {
    for (std::string* text : {&output.label, &output.long_label, &output.meaning}) reword(*text);
  }
}

}  // namespace matchbench
