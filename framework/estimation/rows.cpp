#include "estimation/rows.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace matchbench {
namespace {

/// One FMR, summed over cohorts that share no pair.
struct PooledFmr {
  double errors = 0, trials = 0, variance = 0;
  Support support;

  void add(const Figure& figure) {
    const auto pairs = static_cast<double>(figure.trials);
    if (std::isnan(figure.estimate.value)) return;
    errors += std::round(figure.estimate.value * pairs);
    trials += pairs;
    variance += std::fmax(figure.uncertainty.variance, 0) * pairs * pairs;
    support.most += figure.uncertainty.support.most;
    support.fallback += figure.uncertainty.support.fallback;
    support.subjects += figure.uncertainty.support.subjects;
  }

  void append_to(Dataset& dataset, double level) const {
    const Interval interval =
        support.most > 0 ? proportion_interval(errors / trials, variance / (trials * trials), support, level)
                         : Interval{undefined, undefined};
    dataset.numbers["value"].push_back(errors / trials);
    dataset.numbers["low"].push_back(interval.low);
    dataset.numbers["high"].push_back(interval.high);
    dataset.numbers["false_matches"].push_back(errors);
    dataset.numbers["non_mated"].push_back(trials);
  }
};

}  // namespace

std::vector<Dataset> fmrs_within_cohorts(const Cohorts& cohorts, Figures& figures, double level) {
  const auto& metrics = figures.counted().needs.metrics;
  // By division, metric and output.
  std::map<std::array<std::size_t, 3>, PooledFmr> pooled;
  for (const Measurement& measurement : figures.measurements()) {
    const std::uint32_t division = cohorts.cohorts()[measurement.cohort].division;
    if (!measurement.metric->fills_fmr_matrix() || cohorts.divisions()[division].grouping.sided() ||
        cohorts.divisions()[division].grouping.attributes().empty())
      continue;
    const auto metric =
        static_cast<std::size_t>(std::ranges::find(metrics, measurement.metric) - metrics.begin());
    for (std::size_t output = 0; output < measurement.figures.size(); ++output) {
      if (measurement.metric->outputs()[output].type == MB_OUTPUT_OF_NON_MATED)
        pooled[{division, metric, output}].add(measurement.figures[output]);
    }
  }
  std::vector<Dataset> datasets;
  for (const auto& [key, fmr] : pooled) {
    const auto [division, metric, output] = key;
    if (fmr.trials == 0 || fmr.trials >= static_cast<double>(cohorts.cohorts()[Cohorts::all].non_mated))
      continue;
    const Properties keys{{"system", figures.counted().system->name},
                          {"grouping", cohorts.divisions()[division].grouping.name()}};
    if (datasets.empty() || datasets.back().keys != keys) datasets.push_back({"within_cohorts", keys});
    datasets.back().texts["metric"].push_back(metrics[metric]->spec().name);
    datasets.back().texts["output"].emplace_back(metrics[metric]->outputs()[output].name);
    fmr.append_to(datasets.back(), level);
  }
  return datasets;
}

std::vector<MetricRow> make_rows(const Cohorts& cohorts, Figures& figures, Evaluation& evaluation) {
  const auto measurements = figures.measurements();
  const std::string& system = figures.counted().system->name;
  std::vector<MetricRow> rows;
  const auto add = [&](const std::string& cohort, const std::string& metric, const char* output,
                       Figure figure) {
    rows.push_back({system, cohort, metric, output, figure.estimate});
    evaluation.figures[{system, cohort, metric, output}] = std::move(figure);
  };
  const auto add_measurement = [&](Measurement& measurement) {
    for (std::size_t i = 0; i < measurement.figures.size(); ++i) {
      add(figures.cohort_name(measurement), measurement.metric->spec().name,
          measurement.metric->outputs()[i].name, std::move(measurement.figures[i]));
    }
  };
  auto measurement = measurements.begin();
  for (std::uint32_t index = 0; index < cohorts.cohorts().size(); ++index) {
    const Cohort& cohort = cohorts.cohorts()[index];
    const mb_roc totals = figures.counted().rocs[index].totals();
    const auto add_count = [&](const char* output, std::uint64_t count) {
      add(cohort.name, "counts", output, {{static_cast<double>(count)}});
    };
    add_count("mated", totals.mated);
    add_count("non_mated", totals.non_mated);
    add_count("failed_mated", totals.failed_mated);
    add_count("failed_non_mated", totals.failed_non_mated);
    if (cohorts.pairs().has_subjects()) add_count("subjects", cohort.subjects);
    for (;
         measurement != measurements.end() && measurement->cohort == index && measurement->across == nullptr;
         ++measurement)
      add_measurement(*measurement);
  }
  std::for_each(measurement, measurements.end(), add_measurement);
  return rows;
}

}  // namespace matchbench
