#include "estimation/short_thresholds.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>
#include <span>
#include <utility>

#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

/// Any threshold from just above the best rejected score up to the worst accepted one gives the same counts.
double shortest_similarity(const ExactRoc& roc, double similarity) {
  const auto accepted = [&](double at) {
    return std::pair(roc.known_false_matches(key_of(at)), count_from(roc.mated(), key_of(at)));
  };
  const auto wanted = accepted(similarity);
  if (!wanted.first || similarity == 0) return similarity;
  const int exponent = static_cast<int>(std::floor(std::log10(std::abs(similarity))));
  for (int digits = 1; digits < 16; ++digits) {
    const int power = exponent + 1 - digits;
    const double steps = std::floor(similarity / std::pow(10.0, power));
    for (const double step : {steps + 1, steps}) {
      // Read back from its decimal form, as it will be when a user types it.
      const double candidate =
          mb::parse_number<double>(fmt::format("{:.0f}e{}", step, power)).value_or(similarity);
      if (candidate <= similarity && accepted(candidate) == wanted) return candidate;
    }
  }
  return similarity;
}

}  // namespace

void add_short_thresholds(const Cohorts& cohorts, Figures& figures, std::vector<Dataset>& datasets) {
  const Counted& counted = figures.counted();
  std::set<std::pair<std::uint32_t, double>> thresholds;
  const auto add = [&](std::uint32_t cohort, double threshold) {
    if (std::isfinite(threshold)) thresholds.emplace(cohort, threshold);
  };
  for (const auto& measurement : figures.measurements()) {
    const Metric& metric = *measurement.metric;
    // A shared threshold is shortened once, on all pairs.
    const bool own =
        measurement.cohort == Cohorts::all || metric.spec().threshold_from == ThresholdFrom::cohort;
    if (!own || metric.needs().threshold_count > 0) continue;
    for (std::size_t i = 0; i < measurement.figures.size(); ++i) {
      if (figures.info(metric).outputs[i].role == OutputRole::threshold)
        add(measurement.cohort, measurement.figures[i].estimate.value);
    }
  }
  for (const Dataset& dataset : datasets) {
    if (dataset.kind != "thresholds" || dataset.keys.at("cohort") != "all") continue;
    for (const double threshold : dataset.numbers.at("threshold")) add(Cohorts::all, threshold);
  }
  // One that the user typed stays as it is.
  for (const auto& measurement : figures.measurements()) {
    const mb_needs& needs = measurement.metric->needs();
    for (const double typed : std::span(needs.thresholds, needs.threshold_count))
      thresholds.erase({Cohorts::all, typed});
  }
  Dataset shortened{"short_thresholds", {{"system", counted.system->name}}};
  const double sign = counted.system->sign;
  for (const auto& [cohort, threshold] : thresholds) {
    const double shortest = sign * shortest_similarity(counted.rocs[cohort], sign * threshold) + 0.0;
    if (shortest == threshold) continue;
    shortened.texts["cohort"].push_back(cohorts.cohorts()[cohort].name);
    shortened.numbers["threshold"].push_back(threshold);
    shortened.numbers["shortest"].push_back(shortest);
  }
  if (!shortened.texts.empty()) datasets.push_back(std::move(shortened));
}

}  // namespace matchbench
