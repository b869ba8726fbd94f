// The names here are those of release 0.1.0, whose metrics described nothing. They never need adding to.
#include "report/results/migration.hpp"

#include <algorithm>
#include <vector>

#include "matchbench/abi.h"
#include "matchbench/rate.hpp"
#include "model/description.hpp"
#include "report/results/view.hpp"

namespace matchbench {
namespace {

void describe_as_shipped(MetricInfo& metric) {
  const Properties labels{{"auc", "AUC"},
                          {"eer", "EER"},
                          {"a_prime", "A′"},
                          {"d_prime", "d′"},
                          {"min_dcf", "minDCF"},
                          {"fdr", "FDR"},
                          {"garbe", "GARBE"},
                          {"fnir", "FNIR"},
                          {"fpir", "FPIR"},
                          {"rate", "rank-" + property(metric.options, "rank") + " rate"},
                          {"raw", "raw impostor correlation"},
                          {"centred", "centred impostor correlation"}};
  const std::vector<std::array<const char*, 3>> counts{{"rate", "hits", "searches"},
                                                       {"fnir", "misses", "searches"},
                                                       {"fpir", "false_positives", "searches_without_mate"}};
  complete_descriptions(metric);
  for (OutputInfo& output : metric.outputs) {
    if (labels.contains(output.name) && (output.name != "rate" || metric.plugin == "rank"))
      output.label = labels.at(output.name);
    if (output.name == "eer") output.percent = true;
    if (output.name == "fnmr") metric.title = "errors";
    for (const auto& [rate, events, trials] : counts) {
      if (output.name == rate) output.events = events, output.trials = trials;
    }
  }
  if (metric.plugin == "cmc")
    metric.series = {
        {"cmc", "CMC", "", "", {"Rank", MB_SCALE_LOG}, {"Identification rate", MB_SCALE_LINEAR, true}}};
  if (metric.plugin == "impostor_correlation") {
    metric.series = {{"correlation_raw", "Raw correlation", "", "", {"Correlation (r)"}, {"Density"}},
                     {"correlation_centred", "Centred correlation", "", "", {"Correlation (r)"}, {"Density"}},
                     {"impostor_scatter",
                      "Two impostors",
                      "",
                      "",
                      {"Score against subject 1"},
                      {"Score against subject 2"},
                      MB_MARK_SCATTER}};
  }
  metric.fmr = mb::parse_number<double>(property(metric.options, "fmr")).value_or(undefined);
  metric.threshold = mb::parse_number<double>(property(metric.options, "threshold")).value_or(undefined);
}

}  // namespace

void migrate(Results& results) {
  if (results.metric_infos.empty() || !results.metric_infos[0].title.empty()) return;
  std::ranges::for_each(results.metric_infos, describe_as_shipped);
  tell_apart(results.metric_infos);
}

}  // namespace matchbench
