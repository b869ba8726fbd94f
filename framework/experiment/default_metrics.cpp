#include "experiment/default_metrics.hpp"

#include <fmt/format.h>

#include "base/lists.hpp"

namespace matchbench {
namespace {

/// One spelling for each rate: `1e-3`, `2.5e-1`, `0`.
std::string rate_name(mb_rate rate) {
  std::string digits = std::to_string(rate.numerator);
  const std::size_t power = std::to_string(rate.denominator).size() - digits.size();
  if (power == 0) return digits;
  if (digits.size() > 1) digits.insert(1, ".");
  return fmt::format("{}e-{}", digits, power);
}

}  // namespace

std::vector<mb_rate> default_fmrs(std::uint64_t non_mated) {
  std::vector<mb_rate> fmrs;
  for (std::uint64_t pairs = 1; pairs <= non_mated / 10;) fmrs.push_back({1, pairs *= 10});
  return fmrs;
}

MetricSpec plain_metric(Registry& registry, const std::string& plugin) {
  return {plugin, use_plugin(registry, registry.find(PluginKind::metric, plugin), {})};
}

std::vector<MetricSpec> default_metrics(Registry& registry, std::span<const mb_rate> fmrs, bool per_cohort) {
  std::vector metrics{plain_metric(registry, "auc"), plain_metric(registry, "eer")};
  for (const mb_rate fmr : fmrs) {
    const std::string name = "fnmr_at_" + rate_name(fmr);
    if (find_named(metrics, name) != nullptr) continue;
    const PluginUse use =
        use_plugin(registry, registry.find(PluginKind::metric, "fnmr_at_fmr"), {{"fmr", rate_name(fmr)}});
    metrics.push_back({name, use});
    if (per_cohort) metrics.push_back({name + "_per_cohort", use, ThresholdFrom::cohort});
  }
  return metrics;
}

}  // namespace matchbench
