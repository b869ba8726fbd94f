// The names here are those of release 0.1.0, whose plugins described nothing. They never need adding to.
#include "report/results/migration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "comparisons/findings.hpp"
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

DesignUnit shipped_unit(const std::string& output, bool is_rate) {
  const auto among = [&](std::initializer_list<const char*> starts) {
    return std::ranges::any_of(starts, [&](const char* start) { return output.starts_with(start); });
  };
  if (among({"share", "assumed_rate", "saving", "within_bound", "interval_coverage", "predicted_",
             "variance_removed"}))
    return DesignUnit::percent;
  if (is_rate && among({"estimate", "frame_mean"})) return DesignUnit::percent;
  return is_rate && among({"bound", "standard_error", "bias", "root_mean"}) ? DesignUnit::points
                                                                            : DesignUnit::plain;
}

void describe_designs(Results& results) {
  for (const DesignRow& row : results.designs) {
    if (find_named(results.design_infos, row.design) == nullptr) results.design_infos.push_back({row.design});
    if (row.output == "assumed_rate") find_named(results.design_infos, row.design)->is_rate = true;
  }
  for (DesignInfo& design : results.design_infos) {
    for (const DesignRow& row : results.designs) {
      if (row.design != design.name) continue;
      const bool headline = row.output.ends_with("size") || row.output == "bound" || row.output == "cost" ||
                            row.output == "estimate";
      if (std::ranges::count(design.outputs, row.output, &DesignOutputInfo::name) == 0)
        design.outputs.push_back(
            {row.output, spaced(row.output), shipped_unit(row.output, design.is_rate), headline});
      if (row.output == "bound" && row.estimate.value > 0) {
        design.aim = design.is_rate
                         ? fmt::format("know the overall rate within {:.2f} points", 100 * row.estimate.value)
                         : fmt::format("know the overall mean within {:.3g}", row.estimate.value);
      }
    }
    const AxisInfo bound{"Error bound", MB_SCALE_LOG, design.is_rate};
    design.charts = {{"size",
                      "Size",
                      "size_by_bound",
                      "bound",
                      {"size", "simple_size"},
                      {"this design", "simple random"},
                      bound,
                      {"Sample size", MB_SCALE_LOG}},
                     {"saving",
                      "Saving",
                      "size_by_bound",
                      "bound",
                      {"saving"},
                      {"this design"},
                      bound,
                      {"Saving against simple random", MB_SCALE_LINEAR, true}}};
  }
}

void add_head_counts(Results& results) {
  std::map<std::string, double> fewest;
  for (const MetricRow& row : results.metrics) {
    if (row.metric != "counts" || row.output != "subjects") continue;
    double& people = fewest.try_emplace(row.cohort, row.estimate.value).first->second;
    people = std::min(people, row.estimate.value);
  }
  for (GroupingInfo& grouping : results.groupings) {
    for (const std::string& cohort : grouping.cohorts)
      grouping.people.push_back(fewest.contains(cohort) ? fewest.at(cohort) : undefined);
  }
}

}  // namespace

void migrate(Results& results) {
  if (!results.date.empty()) return;
  std::ranges::for_each(results.metric_infos, describe_as_shipped);
  tell_apart(results.metric_infos);
  describe_designs(results);
  add_head_counts(results);
  upgrade_findings(results);
  results.identities = std::ranges::any_of(
      results.datasets, [](const Dataset& one) { return one.texts.contains("probe_thumbnail"); });
}

}  // namespace matchbench
