// `metrics` and `intervals`.
#include "experiment/sections.hpp"

namespace matchbench {
namespace {

ThresholdFrom read_threshold_from(const Node& node, const Experiment& experiment) {
  if (node.text == "cohort") return ThresholdFrom::cohort;
  if (node.text != "development") return ThresholdFrom::all;
  if (!experiment.development) {
    throw InputError("there are no development pairs to set a threshold on", node.where(),
                     "add `development: {share: 0.3}` or `development: {where: {split: dev}}`");
  }
  return ThresholdFrom::development;
}

}  // namespace

Shape metrics_shape() {
  using namespace shape;
  return named(plugin(PluginKind::metric,
                      {{"threshold_from", choice({"all", "cohort", "development"}),
                        "The pairs on which its threshold is set; `all` by default"},
                       {"quality", text(), "The numeric attribute of samples that it reads as their quality"},
                       {"systems", list(text()), "The systems that it is for; all by default"}}),
               1000);
}

std::vector<MetricSpec> read_metrics(const Node& node, const Experiment& experiment, Registry& registry) {
  std::vector<MetricSpec> metrics;
  for (const Node& item : node.items) {
    if (item.key == "counts" || item.key == "enrolment") {
      throw InputError("`" + item.key + "` is always reported", item.key_where(),
                       "give this metric another name");
    }
    metrics.push_back({item.key, read_plugin(item, PluginKind::metric, registry),
                       read_threshold_from(item["threshold_from"], experiment),
                       read_system_names(item["systems"], experiment)});
    if (const Node& quality = item["quality"]) metrics.back().quality = {quality.text, quality.where()};
  }
  return metrics;
}

Shape intervals_shape() {
  using namespace shape;
  return one_of({choice({"none"}),
                 record({{"replicates", integer(10, 100'000), "Bootstrap replicates; 1000 by default"},
                         {"level", number(0.5, 0.9999), "The confidence level; 0.95 by default"},
                         {"kept_pairs", integer(16, 100'000'000),
                          "Non-mated pairs that a cohort keeps in each band of scores for its replicates"},
                         {"independent_pairs", flag(),
                          "Without subject ids: your word that no person is in two pairs"}})});
}

IntervalSpec read_intervals(const Node& node) {
  IntervalSpec intervals;
  intervals.replicates = node.is_scalar() ? 0 : node["replicates"].integer().value_or(intervals.replicates);
  intervals.level = node["level"].number().value_or(intervals.level);
  intervals.kept_pairs = node["kept_pairs"].integer().value_or(intervals.kept_pairs);
  intervals.independent_pairs = node["independent_pairs"].flag().value_or(false);
  return intervals;
}

}  // namespace matchbench
