#include "estimation/failure_rates.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <map>

#include "estimation/intervals/figure_intervals.hpp"
#include "matchbench/random.hpp"

namespace matchbench {
namespace {

struct SubjectFailures {
  double tried = 0, failed = 0;
  std::uint32_t unit = fixed_unit;
};

/// Without subjects, each sample stands for one.
struct CohortFailures {
  std::string name;
  std::map<std::uint32_t, SubjectFailures> subjects;
  double tried = 0, failed = 0;
};

MetricInfo failure_metric(std::uint32_t role) {
  const bool of_probes = role == MB_ROLE_PROBE;
  const std::string title = of_probes ? "failure to acquire" : "failure to enrol";
  const std::string samples = of_probes ? "probes" : "references";
  return {.name = of_probes ? acquisition_metric : enrolment_metric,
          .outputs = {{.name = "failure_rate",
                       .type = MB_OUTPUT_OF_MATED,
                       .better = -1,
                       .label = of_probes ? "FTA" : "FTE",
                       .long_label = title + " rate",
                       .meaning = "the share of " + samples + " that gave no usable template",
                       .role = OutputRole::error_rate,
                       .percent = true,
                       .events = "failed",
                       .trials = "samples"},
                      {.name = "failed", .type = MB_OUTPUT_COUNT, .label = "failed " + samples},
                      {.name = "samples", .type = MB_OUTPUT_COUNT, .label = samples}},
          .title = of_probes ? "Failure to acquire" : "Failure to enrol"};
}

bool is_named(const Experiment& experiment, const std::string& metric) {
  const auto names = [&](const auto& spec) { return spec.value.metric == metric; };
  return std::ranges::any_of(experiment.requirements, names) ||
         std::ranges::any_of(experiment.comparisons, names);
}

std::vector<CohortFailures> tally_cohorts(const Cohorts& cohorts, const TriedSamples& tried,
                                          const ResamplingUnits* units) {
  const auto& samples = tried.samples;
  const Labels& subjects = samples->subjects;
  const bool resampled = units != nullptr && !subjects.empty() && std::ranges::count(tried.failed, true) > 0;
  const auto unit_of = [&, &known = cohorts.roster().subjects](std::uint32_t row) {
    if (!resampled) return fixed_unit;
    const auto found = std::ranges::lower_bound(known, subjects[row]);
    return found != known.end() && *found == subjects[row]
               ? units->of_subjects(cohorts)[found - known.begin()]
               : fixed_unit;
  };
  const Pairs selves{.probes = samples, .references = samples};
  std::vector<CohortFailures> tallies;
  for (const Division& division : cohorts.divisions()) {
    const auto& attributes = division.grouping.attributes();
    if (division.crossed || division.role != evaluated || Grouping::obstacle(selves, attributes)) continue;
    const Grouping grouping(selves, attributes);
    std::map<std::uint32_t, CohortFailures> by_number;
    for (std::size_t i = 0; i < tried.rows.size(); ++i) {
      const std::uint32_t row = tried.rows[i];
      CohortFailures& cohort = by_number[grouping.cohort_of(row, row, 0)];
      SubjectFailures& subject =
          cohort.subjects.try_emplace(cohort.subjects.end(), subjects.empty() ? row : subjects.codes[row])
              ->second;
      const double failed = tried.failed[i] ? 1 : 0;
      subject = {subject.tried + 1, subject.failed + failed, subject.tried > 0 ? subject.unit : unit_of(row)};
      cohort.tried += 1;
      cohort.failed += failed;
    }
    for (auto& [number, cohort] : by_number) {
      cohort.name = grouping.cohort_name(number);
      tallies.push_back(std::move(cohort));
    }
  }
  return tallies;
}

/// One person's samples tend to fail together, so the variance is that between subjects.
Figure failure_rate(const CohortFailures& cohort, const IntervalSpec& intervals, bool has_subjects) {
  const double rate = cohort.failed / cohort.tried;
  Figure figure{.estimate = {rate},
                .trials = static_cast<std::uint64_t>(cohort.tried),
                .subjects = cohort.subjects.size()};
  if (intervals.replicates == 0) return figure;
  MissSpread spread;
  for (const auto& [code, subject] : cohort.subjects) spread.add(subject.failed, subject.tried);
  const double subjects = spread.subjects();
  figure.spread = spread;
  // As replicates would give it, since `effective_count` makes up for their bias.
  figure.uncertainty = {Uncertainty::Shape::proportion,
                        spread.variance() * (1 - 1 / subjects),
                        {cohort.tried, subjects, subjects, figure.trials == figure.subjects},
                        {0, 1}};
  const auto [low, high] = interval_of(rate, figure.uncertainty, intervals.level);
  figure.estimate.low = low;
  figure.estimate.high = high;
  figure.people_unknown = !has_subjects && !intervals.independent_pairs;
  if (figure.people_unknown) add_note(figure.estimate, optimistic_interval);
  return figure;
}

/// With the weights of every other figure, so that differences are paired.
void replicate_rates(std::span<const CohortFailures> cohorts, const ResamplingUnits& units,
                     const Experiment& experiment, std::span<Figure> rates) {
  const std::size_t count = experiment.intervals.replicates;
  for (Figure& rate : rates) rate.deviations.resize(count);
  if (cohorts.front().failed == 0) return;
  tbb::parallel_for(std::size_t{0}, count, block_replicates, [&](std::size_t first) {
    const auto weights = draw_weights(units.strata(), mb::subseed(experiment.seed, "bootstrap"),
                                      static_cast<std::uint32_t>(first / block_replicates));
    for (std::size_t c = 0; c < cohorts.size(); ++c) {
      std::array<double, block_replicates> tried{};
      std::array<double, block_replicates> failed{};
      for (const auto& [code, subject] : cohorts[c].subjects) {
        for (std::size_t r = 0; r < block_replicates; ++r) {
          tried[r] += subject.tried * weights[subject.unit][r];
          failed[r] += subject.failed * weights[subject.unit][r];
        }
      }
      for (std::size_t r = 0; r < std::min(block_replicates, count - first); ++r)
        rates[c].deviations[first + r] = static_cast<float>(failed[r] / tried[r] - rates[c].estimate.value);
    }
  });
}

}  // namespace

void add_failure_rates(const Experiment& experiment, const std::string& system, const Cohorts& cohorts,
                       const TriedSamples& tried, const ResamplingUnits* units, Evaluation& evaluation,
                       Results& results) {
  const std::vector<CohortFailures> tallies = tally_cohorts(cohorts, tried, units);
  if (tallies.empty()) return;
  const bool has_subjects = !tried.samples->subjects.empty();
  std::vector<Figure> rates;
  for (const CohortFailures& cohort : tallies)
    rates.push_back(failure_rate(cohort, experiment.intervals, has_subjects));
  if (units != nullptr && has_subjects) replicate_rates(tallies, *units, experiment, rates);

  const MetricInfo metric = failure_metric(tried.role);
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    const auto add = [&](const char* output, Figure figure) {
      results.metrics.push_back({system, tallies[i].name, metric.name, output, figure.estimate});
      evaluation.figures[{system, tallies[i].name, metric.name, output}] = std::move(figure);
    };
    add("samples", {{tallies[i].tried}});
    add("failed", {{tallies[i].failed}});
    add("failure_rate", std::move(rates[i]));
  }
  if ((tallies.front().failed > 0 || is_named(experiment, metric.name)) &&
      std::ranges::count(results.metric_infos, metric.name, &MetricInfo::name) == 0)
    results.metric_infos.push_back(metric);
}

}  // namespace matchbench
