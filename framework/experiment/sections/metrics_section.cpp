// `transactions`, `fmrs`, `metrics` and `intervals`.
#include "experiment/default_metrics.hpp"
#include "experiment/sections/sections.hpp"
#include "matchbench/rate.hpp"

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

Over read_over(const Node& node, const Experiment& experiment) {
  if (!node) return Over::comparisons;
  const auto over = static_cast<Over>(std::ranges::find(over_names, node.text) - over_names.begin());
  if (over == Over::transactions && !experiment.transactions) {
    throw InputError("the experiment does not say what a transaction is", node.where(),
                     "add `transactions: {id: transaction, attempts: 3}`");
  }
  return over;
}

}  // namespace

Shape transactions_shape() {
  using namespace shape;
  return record({{"id", text(), "The attribute that a transaction's attempts share", required},
                 {"attempts", integer(1, 1'000'000), "How many attempts are allowed", required}});
}

TransactionSpec read_transactions(const Node& node) {
  return {read_attribute(node["id"]), static_cast<std::uint32_t>(node["attempts"].integer().value_or(1))};
}

Shape metrics_shape() {
  using namespace shape;
  return named(
      plugin(PluginKind::metric,
             {{"threshold_from", choice({threshold_from_names.begin(), threshold_from_names.end()}),
               "The pairs on which its threshold is set; `all` by default\n"
               "With `cohort`, every cohort has the same FMR by construction, which hides that gap. Such "
               "figures carry a note."},
              {"quality", text(),
               "The numeric attribute of samples that it reads as their quality\n"
               "Higher is better. A pair has the lower quality of its two samples, and an empty one counts "
               "as the worst."},
              {"over", choice({over_names.begin(), over_names.end()}),
               "The trials that its rates are of; `comparisons` by default\n"
               "A target FMR is met on the metric's own trials, but the report's curves are always of "
               "comparisons. A pilot reads only metrics over comparisons, and shards count only those; the "
               "merge counts the rest.\n"
               "Metrics of searches cannot be over `completed`, since a probe whose mate failed would look "
               "unmated. `completed` reads every score once more. If a matrix has failures that are not "
               "whole rows or columns, its other pairs take about 40 bytes each."},
              {"systems", list(text()), "The systems that it is for; all by default"}}),
      1000);
}

void read_metrics(const Node& root, Experiment& experiment, Registry& registry) {
  const Node& named = root["metrics"];
  experiment.adds_fold_metric = !named || (root["fmrs"] && !named[fold_metric]);
  if (!named && !root["fmrs"]) return;
  std::vector<MetricSpec>& metrics = experiment.metrics.emplace();
  if (root["fmrs"]) {
    std::vector<mb_rate> fmrs;
    for (const Node& fmr : root["fmrs"].list())
      fmrs.push_back(mb::parse_rate(fmr.text).value_or(mb_rate{0, 1}));
    metrics = default_metrics(registry, fmrs, !experiment.cohorts.empty());
    std::erase_if(metrics, [&](const MetricSpec& metric) { return static_cast<bool>(named[metric.name]); });
  }
  for (const Node& item : named.items) {
    if (is_counts(item.key) || is_failure_metric(item.key)) {
      throw InputError("`" + item.key + "` is a name of matchbench's own", item.key_where(),
                       "give this metric another name");
    }
    metrics.push_back({item.key, read_plugin(item, PluginKind::metric, registry),
                       read_threshold_from(item["threshold_from"], experiment),
                       read_system_names(item["systems"], experiment), read_attribute(item["quality"]),
                       read_over(item["over"], experiment)});
  }
}

Shape intervals_shape() {
  using namespace shape;
  return one_of({choice({"none"}),
                 record({{"replicates", integer(10, 100'000), "Bootstrap replicates; 1000 by default"},
                         {"level", number(0.5, 0.9999), "The confidence level; 0.95 by default"},
                         {"kept_pairs", integer(16, 100'000'000),
                          "Non-mated pairs that a cohort keeps in each subsample for its replicates\n"
                          "It is 32,768 by default, and changes only intervals. A cohort with up to four "
                          "times as many keeps all. A larger one keeps this many of its highest scores, as "
                          "many again from a seeded quarter of its pairs, from a sixteenth, and so on. That "
                          "adds about 1% of relative noise to a replicate's FMR."},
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
