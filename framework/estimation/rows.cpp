#include "estimation/rows.hpp"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "base/text.hpp"
#include "estimation/gap_bounds.hpp"
#include "estimation/resampling_units.hpp"
#include "stats/intervals.hpp"

namespace matchbench {
namespace {

void add_note(Estimate& estimate, const std::string& note) {
  if (!note.empty()) estimate.note += (estimate.note.empty() ? "" : "; ") + note;
}

/// Sets the figure's trials and subjects, and gives what its interval may lean on.
Support support_of(const Cohort& cohort, std::uint32_t type, const Figures& figures,
                   const Measurement& measurement, Figure& figure) {
  // AUC and EER average over both kinds of pair, so they vary less than a rate of the mated pairs.
  constexpr double curve_factor = 6;
  const bool of_searches = type == MB_OUTPUT_OF_MATED_SEARCHES || type == MB_OUTPUT_OF_NON_MATED_SEARCHES;
  figure.subjects = cohort.subjects;
  if (type == MB_OUTPUT_OF_NON_MATED) {
    figure.trials = cohort.non_mated;
    return {static_cast<double>(cohort.non_mated), static_cast<double>(cohort.subject_pairs),
            static_cast<double>(cohort.subjects)};
  }
  if (of_searches && measurement.metric->wants(MB_NEEDS_SEARCHES)) {
    std::tie(figure.trials, figure.subjects) =
        figures.searches(measurement.cohort).count(type == MB_OUTPUT_OF_MATED_SEARCHES);
  } else if (type >= MB_OUTPUT_OF_MATED) {
    figure.trials = cohort.mated;
    figure.subjects = cohort.mated_subjects;
  }
  const auto subjects = static_cast<double>(figure.subjects);
  return {static_cast<double>(figure.trials) * (type == MB_OUTPUT_OF_CURVE ? curve_factor : 1), subjects,
          subjects};
}

/// A normal interval, for a ratio on the log scale.
void set_normal_interval(Figure& figure, const mb_output& output, std::uint32_t replicates, double level) {
  Estimate& estimate = figure.estimate;
  const bool ratio = output.type == MB_OUTPUT_RATIO;
  std::vector<float> spread(figure.deviations.begin(), figure.deviations.begin() + replicates);
  if (ratio) {
    for (float& deviation : spread) deviation = static_cast<float>(std::log1p(deviation / estimate.value));
  }
  // The undefined replicates are the extreme ones, so the rest alone would look too steady.
  if (10 * std::ranges::count_if(spread, [](float value) { return !std::isfinite(value); }) >
      std::ssize(spread)) {
    add_note(estimate, "no interval: undefined in over a tenth of the replicates");
    return;
  }
  const double reach = normal_quantile(level) * std::sqrt(replicate_variance(spread));
  if (!(reach > 0)) return;
  estimate.low = std::max(output.min, ratio ? estimate.value * std::exp(-reach) : estimate.value - reach);
  estimate.high = std::min(output.max, ratio ? estimate.value * std::exp(reach) : estimate.value + reach);
}

std::string resolution_note(const Measurement& measurement, const Cohorts& cohorts) {
  constexpr std::uint64_t enough = 30;
  const std::uint64_t pairs = cohorts.cohorts()[measurement.source].non_mated;
  std::string note;
  for (const mb_rate fmr : measurement.metric->fmrs()) {
    const std::uint64_t allowed = mb::allowed(fmr, pairs);
    if (allowed == 0 && fmr.numerator > 0) {
      return fmt::format("FMR {} cannot be resolved with {} non-mated pairs: it takes at least {}",
                         mb::to_double(fmr), with_commas(pairs),
                         with_commas((fmr.denominator - 1) / fmr.numerator + 1));
    }
    if (allowed < enough)
      note = fmt::format("the threshold rests on fewer than {} allowed false matches ({})", enough, allowed);
  }
  return note;
}

void set_proportion_interval(Figure& figure, const Support& support, double level,
                             double least_variance = 0) {
  Estimate& estimate = figure.estimate;
  const double variance = std::fmax(replicate_variance(figure.deviations), least_variance);
  const Interval interval = proportion_interval(estimate.value, variance, support, level);
  estimate.low = interval.low;
  estimate.high = interval.high;
}

/// Gives the cohorts' rates intervals that are Bonferroni-corrected for the n - 1 gaps among n cohorts.
std::vector<Interval> bounds_from_rates(const Cohorts& cohorts, const Figures& figures,
                                        Measurement& measurement, double level) {
  if (measurement.rates.empty() || measurement.rates[0].deviations.empty() || measurement.across->count < 2)
    return {};
  const std::size_t count = measurement.across->count;
  for (std::size_t i = 0; i < measurement.rates.size(); ++i) {
    Figure& rate = measurement.rates[i];
    if (std::isnan(rate.estimate.value)) continue;
    const Cohort& cohort = cohorts.cohorts()[measurement.across->first + i % count];
    const std::uint32_t type = i < count ? MB_OUTPUT_OF_NON_MATED : MB_OUTPUT_OF_MATED;
    set_proportion_interval(rate, support_of(cohort, type, figures, measurement, rate),
                            simultaneous_level(level, static_cast<double>(count - 1)));
  }
  return gap_bounds(figures, measurement);
}

void set_gap_interval(Estimate& estimate, Interval bounds, const mb_output& output) {
  estimate.low = bounds.low;
  estimate.high = bounds.high;
  if ((output.better < 0 && bounds.low <= output.min) || (output.better > 0 && bounds.high >= output.max))
    add_note(estimate, "the interval includes equal cohorts");
}

void complete_figures(const Cohorts& cohorts, const Figures& figures, Measurement& measurement,
                      double level) {
  const Metric& metric = *measurement.metric;
  const auto raters =
      static_cast<double>(count_raters(cohorts.pairs(), figures.counted().rocs[measurement.cohort]));
  const std::string resolution = resolution_note(measurement, cohorts);
  const bool own_threshold =
      metric.spec().threshold_from == ThresholdFrom::cohort && measurement.cohort != Cohorts::all;
  const std::vector<Interval> gaps = bounds_from_rates(cohorts, figures, measurement, level);
  for (std::size_t i = 0; i < measurement.figures.size(); ++i) {
    Figure& figure = measurement.figures[i];
    Estimate& estimate = figure.estimate;
    const mb_output& output = metric.outputs()[i];
    Support support =
        support_of(cohorts.cohorts()[measurement.cohort], output.type, figures, measurement, figure);
    if (raters > 1) {
      support.subjects = std::min(support.subjects, raters);
      figure.subjects = static_cast<std::uint64_t>(support.subjects);
    }
    if (output.type == MB_OUTPUT_COUNT) continue;
    add_note(estimate, resolution);
    if (own_threshold) add_note(estimate, "threshold set within this cohort");
    if (figure.deviations.empty()) continue;
    if (!gaps.empty() && gaps[i].low < gaps[i].high) {
      set_gap_interval(estimate, gaps[i], output);
    } else if (output.type >= MB_OUTPUT_OF_MATED && estimate.value >= 0 && estimate.value <= 1) {
      const Figure& deployed = measurement.deployed_fmr;
      const bool is_that_fmr =
          output.type == MB_OUTPUT_OF_NON_MATED && estimate.value == deployed.estimate.value;
      set_proportion_interval(figure, support, level,
                              is_that_fmr ? replicate_variance(deployed.deviations) : 0);
    } else {
      set_normal_interval(figure, output,
                          metric.replicates(static_cast<std::uint32_t>(figure.deviations.size())), level);
    }
    if (!cohorts.pairs().has_subjects() && !std::isnan(estimate.low)) {
      add_note(estimate, "no subject ids: the interval is optimistic if people repeat");
    }
  }
}

}  // namespace

std::vector<MetricRow> make_rows(const Cohorts& cohorts, Figures& figures, double level,
                                 Evaluation& evaluation) {
  const auto measurements = figures.measurements();
  tbb::parallel_for(std::size_t{0}, measurements.size(),
                    [&](std::size_t i) { complete_figures(cohorts, figures, measurements[i], level); });

  const std::string& system = figures.counted().system->name;
  std::vector<MetricRow> rows;
  const auto add = [&](const std::string& cohort, const std::string& metric, const char* output,
                       Figure figure) {
    rows.push_back({system, cohort, metric, output, figure.estimate});
    evaluation.figures[{system, cohort, metric, output}] = std::move(figure);
  };
  const auto add_question = [&](Measurement& measurement) {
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
      add_question(*measurement);
  }
  std::for_each(measurement, measurements.end(), add_question);
  return rows;
}

}  // namespace matchbench
