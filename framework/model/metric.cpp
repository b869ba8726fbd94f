#include "model/metric.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "model/description.hpp"

namespace matchbench {

Metric::Metric(MetricSpec spec, std::uint64_t seed) : spec_(std::move(spec)), instance_(spec_.use, seed) {
  needs_.size = sizeof needs_;
  instance_.calls<mb_metric>().needs(instance_.self(), &needs_);
  if (wants(MB_NEEDS_RANKINGS)) needs_.flags |= MB_NEEDS_SEARCHES;
  if (wants(MB_NEEDS_MEANS) && instance_.calls<mb_metric>().transform == nullptr) {
    throw InputError(fmt::format("`{}` asks for means but has no `transform`", spec_.use.plugin.name),
                     spec_.use.where);
  }
}

bool Metric::applies_to(const std::string& system) const {
  // A metric over other trials has a study of its own.
  return spec_.over == Over::comparisons && spec_.is_for(system);
}

bool Metric::gives_fmr() const {
  return std::ranges::any_of(outputs(),
                             [](const mb_output& output) { return output.type == MB_OUTPUT_OF_NON_MATED; });
}

bool Metric::fills_fmr_matrix() const {
  return gives_fmr() && !wants(~std::uint32_t{MB_NEEDS_DECISION_THRESHOLD}) &&
         spec_.threshold_from != ThresholdFrom::cohort;
}

MetricInfo Metric::info() const {
  MetricInfo info{spec_.name, spec_.use.plugin.name, spec_.use.options, spec_.threshold_from};
  for (const auto& output : outputs()) info.outputs.push_back({output.name, output.type, output.better});
  if (needs_.fmr_count == 1) info.fmr = mb::to_double(*needs_.fmrs);
  if (needs_.threshold_count == 1) info.threshold = *needs_.thresholds;
  read_descriptions(instance_.calls<mb_metric>(), instance_.self(), info);
  complete_descriptions(info);
  describe_over(spec_.over, info);
  return info;
}

void Metric::transform(bool mated, std::span<double> scores) const {
  instance_.calls<mb_metric>().transform(instance_.self(), mated ? 1 : 0, scores.data(), scores.size());
}

void Metric::evaluate(const mb_evidence& evidence, std::span<mb_figure> figures) const {
  std::ranges::fill(figures, mb_figure{undefined, nullptr});
  mb_message message;
  message.text[0] = 0;
  const mb_status status =
      instance_.calls<mb_metric>().evaluate(instance_.self(), &evidence, figures.data(), &message);
  if (status != MB_OK) instance_.check(status, message);
}

void Metric::from_rates(std::span<const mb_error_rates> cohorts, std::span<mb_figure> figures) const {
  std::ranges::fill(figures, mb_figure{undefined, nullptr});
  instance_.calls<mb_metric>().from_rates(instance_.self(), cohorts.data(), cohorts.size(), figures.data());
}

}  // namespace matchbench
