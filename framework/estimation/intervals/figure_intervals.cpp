#include "estimation/intervals/figure_intervals.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "estimation/intervals/cohort_subjects.hpp"
#include "estimation/intervals/gap_bounds.hpp"
#include "estimation/intervals/resampling_units.hpp"
#include "estimation/intervals/target_fmr.hpp"

namespace matchbench {
namespace {

bool has_own_threshold(const Measurement& measurement) {
  return measurement.metric->spec().threshold_from == ThresholdFrom::cohort &&
         measurement.cohort != Cohorts::all;
}

bool compares_rates(const Measurement& measurement) { return measurement.at_threshold.size() > 1; }

bool rests_on_few_errors(const Measurement& measurement) {
  if (measurement.across != nullptr || measurement.at_threshold.empty()) return false;
  const mb_errors errors = measurement.at_threshold[0].errors;
  return std::min(errors.false_matches, errors.false_non_matches) < steady_errors;
}

/// Sets the spreads of all errors at thresholds, a cohort at a time.
std::vector<EffectiveSubjects> trace_errors(const Cohorts& cohorts, Figures& figures) {
  std::vector<std::vector<CohortErrors*>> by_cohort(cohorts.cohorts().size());
  for (Measurement& measurement : figures.measurements()) {
    for (CohortErrors& point : measurement.at_threshold) by_cohort[point.cohort].push_back(&point);
  }
  std::vector<EffectiveSubjects> effective(by_cohort.size());
  tbb::enumerable_thread_specific<CohortSubjects> views([&] { return CohortSubjects(cohorts); });
  tbb::parallel_for(std::uint32_t{0}, static_cast<std::uint32_t>(by_cohort.size()),
                    [&](std::uint32_t cohort) {
                      CohortSubjects& subjects = views.local();
                      subjects.load(cohort, figures.counted().rocs[cohort]);
                      effective[cohort] = {subjects.mated_subjects(), subjects.non_mated_subjects()};
                      const Cohort& counted = cohorts.cohorts()[cohort];
                      const bool crossed = cohorts.divisions()[counted.division].crossed;
                      for (CohortErrors* point : by_cohort[cohort]) {
                        if (counted.non_mated > 0)
                          point->false_matches = subjects.false_matches(point->errors.false_matches);
                        if (!crossed) point->misses = subjects.misses(point->errors.false_non_matches);
                      }
                    });
  return effective;
}

/// A replicate lacks a third of the gallery, so its searches are easier, and vary as a better rate does.
double variance_at_full_gallery(const Figure& figure, double variance) {
  double sum = 0;
  double count = 0;
  for (const double deviation : figure.deviations) {
    if (!std::isfinite(deviation)) continue;
    sum += deviation;
    count += 1;
  }
  const double rate = figure.estimate.value;
  const double replicated = rate + sum / count;
  return variance * std::fmax(1, rate * (1 - rate) / (replicated * (1 - replicated)));
}

class IntervalMaker {
 public:
  IntervalMaker(const Cohorts& cohorts, Figures& figures, const IntervalSpec& intervals,
                std::span<const EffectiveSubjects> effective)
      : cohorts_(cohorts), figures_(figures), intervals_(intervals), effective_(effective) {
    for (const Measurement& one : figures.measurements()) {
      if (intervals.replicates == 0 || one.cohort != one.source || one.across != nullptr ||
          one.at_threshold.empty() || one.metric->fmrs().empty())
        continue;
      targets_[{one.metric, one.source}] =
          target_of(one.metric->fmrs()[0], cohorts.cohorts()[one.source], figures.counted().rocs[one.source],
                    one.at_threshold[0].false_matches, intervals.level);
    }
  }

  void complete(Measurement& measurement) const {
    const Metric& metric = *measurement.metric;
    const Resolution resolution(metric, cohorts_.cohorts()[measurement.source].non_mated);
    const std::size_t raters = raters_of(measurement.cohort);
    const std::vector<Interval> bounds = bounds_from_rates(measurement);
    for (std::size_t i = 0; i < measurement.figures.size(); ++i) {
      Figure& figure = measurement.figures[i];
      const OutputInfo& output = figures_.info(metric).outputs[i];
      describe_support(measurement.cohort, output, metric, raters, figure);
      figure.uncertainty.range = {metric.outputs()[i].min, metric.outputs()[i].max};
      if (output.type == MB_OUTPUT_COUNT) continue;
      add_note(figure.estimate, resolution.note);
      if (has_own_threshold(measurement)) add_note(figure.estimate, "threshold set within this cohort");
      const bool bounded = !bounds.empty() && !figure.deviations.empty() && bounds[i].low < bounds[i].high;
      if (bounded && measurement.across != nullptr) {
        set_gap_interval(figure, bounds[i], output.better);
      } else if (!figure.deviations.empty()) {
        set_variance(measurement, output, figure);
        if (counts_plainly(measurement.cohort, raters)) set_spread(measurement, output, figure);
        if (bounded && output.type == MB_OUTPUT_NUMBER) reach_bounds(figure, bounds[i]);
        set_ends(measurement, output, figure);
      }
      if (resolution.allows_none) leave_one_side(figure.estimate, output);
      figure.people_unknown = !cohorts_.pairs().has_subjects() && !intervals_.independent_pairs;
      if (figure.people_unknown && !std::isnan(figure.estimate.low))
        add_note(figure.estimate, optimistic_interval);
    }
  }

 private:
  std::size_t raters_of(std::uint32_t cohort) const {
    return count_raters(cohorts_.pairs(), figures_.counted().rocs[cohort]);
  }

  /// Whether subjects are all that ties the cohort's pairs together, so that its spreads hold.
  bool counts_plainly(std::uint32_t cohort, std::size_t raters) const {
    const bool seen_twice = cohorts_.divisions()[cohorts_.cohorts()[cohort].division].both_sides;
    return raters < 2 && (cohorts_.pairs().has_subjects() || !seen_twice);
  }

  /// Sets the figure's trials, subjects and support.
  void describe_support(std::uint32_t index, const OutputInfo& output, const Metric& metric,
                        std::size_t raters, Figure& figure) const {
    const Cohort& cohort = cohorts_.cohorts()[index];
    const auto [mated, non_mated] = effective_[index];
    Support& support = figure.uncertainty.support;
    figure.subjects = cohort.subjects;
    if (output.type == MB_OUTPUT_OF_NON_MATED) {
      figure.trials = cohort.non_mated;
      support = {static_cast<double>(cohort.non_mated), static_cast<double>(cohort.subject_pairs), non_mated};
    } else if (output.type >= MB_OUTPUT_OF_MATED_SEARCHES && metric.wants(MB_NEEDS_SEARCHES)) {
      const auto counts = figures_.searches(index).count(output.type == MB_OUTPUT_OF_MATED_SEARCHES);
      figure.trials = counts.searches;
      figure.subjects = counts.subjects;
      support = {static_cast<double>(counts.searches), counts.effective_subjects, counts.effective_subjects};
    } else if (output.type >= MB_OUTPUT_OF_MATED) {
      figure.trials = cohort.mated;
      figure.subjects = cohort.mated_subjects;
      support = {static_cast<double>(cohort.mated), mated, mated};
    } else {
      support.subjects = cohort.mated > 0 ? mated : non_mated;
    }
    // These average over both kinds of pair, so they vary less than a rate of the mated pairs.
    if (output.type == MB_OUTPUT_OF_CURVE) support.most *= 3;
    // An area's interval seldom misses on its high side, so the allowance for subjects who always fail may
    // miss in 5% of tests rather than 2.5%. That keeps it narrow on long lists.
    if (output.type == MB_OUTPUT_OF_CURVE && output.better > 0) support.fallback *= 1.25;
    if (raters < 2) return;
    support.subjects = std::min(support.subjects, static_cast<double>(raters));
    figure.subjects = std::min<std::uint64_t>(figure.subjects, raters);
  }

  /// Sets the shape and the variance that the replicates give.
  void set_variance(const Measurement& measurement, const OutputInfo& output, Figure& figure) const {
    Uncertainty& uncertainty = figure.uncertainty;
    const double value = figure.estimate.value;
    if (output.type >= MB_OUTPUT_OF_MATED && value >= 0 && value <= 1) {
      uncertainty.shape = Uncertainty::Shape::proportion;
      uncertainty.range = {std::max(0.0, uncertainty.range.low), std::min(1.0, uncertainty.range.high)};
      uncertainty.variance = resampled_variance(figure.deviations, figure.pair_deviations);
      if (output.type == MB_OUTPUT_OF_MATED_SEARCHES)
        uncertainty.variance = variance_at_full_gallery(figure, uncertainty.variance);
      // An error that is the least over thresholds flatters the system.
      if (output.type == MB_OUTPUT_OF_CURVE && output.better < 0)
        uncertainty.unseen.high = leaning(figure.deviations, uncertainty, intervals_.level).high;
      return;
    }
    const bool ratio = output.type == MB_OUTPUT_RATIO;
    std::array spreads{figure.deviations, figure.pair_deviations};
    spreads[0].resize(measurement.metric->replicates(static_cast<std::uint32_t>(spreads[0].size())));
    for (auto& spread : std::span(spreads).first(ratio ? spreads.size() : 0)) {
      for (float& deviation : spread) deviation = static_cast<float>(std::log1p(deviation / value));
    }
    // The undefined replicates are the extreme ones, so the rest alone would look too steady.
    if (10 * std::ranges::count_if(spreads[0], [](float one) { return !std::isfinite(one); }) >
        std::ssize(spreads[0])) {
      add_note(figure.estimate, "no interval: undefined in over a tenth of the replicates");
      return;
    }
    uncertainty.variance = resampled_variance(spreads[0], spreads[1]);
    if (!(uncertainty.variance > 0)) return;
    Support& support = uncertainty.support;
    uncertainty.unseen = leaning(figure.deviations, uncertainty, intervals_.level);
    if (output.better <= 0 && value > 0 && measurement.metric->wants(MB_NEEDS_MEANS))
      uncertainty.unseen.high =
          std::hypot(uncertainty.unseen.high, missed_losses(value, support, intervals_.level));
    if (!ratio && uncertainty.range.low == 0 && uncertainty.range.high == 1 && value > 0 && value < 1) {
      // It varies less the nearer it comes to an end, as a proportion does.
      uncertainty.shape = Uncertainty::Shape::proportion;
      support = {std::max(support.subjects, value * (1 - value) / uncertainty.variance), support.subjects,
                 support.subjects};
      return;
    }
    uncertainty.shape = ratio ? Uncertainty::Shape::log_normal : Uncertainty::Shape::normal;
    uncertainty.variance = unbiased_variance(uncertainty.variance, support);
  }

  double fmr_variance(const CohortErrors& point) const {
    if (!cohorts_.pairs().has_subjects() || is_sparse(cohorts_, point.cohort))
      return point.false_matches.variance();
    return point.false_matches.cautious_variance();
  }

  /// Adds what is known of a rate beyond its replicates.
  void set_spread(const Measurement& measurement, const OutputInfo& output, Figure& figure) const {
    const bool of_mated = output.type == MB_OUTPUT_OF_MATED;
    if (measurement.across != nullptr || measurement.at_threshold.empty() ||
        output.role == OutputRole::other || (!of_mated && output.type != MB_OUTPUT_OF_NON_MATED))
      return;
    const CohortErrors& point = measurement.at_threshold[0];
    if (!of_mated) {
      figure.spread = point.false_matches;
      // Setting the threshold again pins each replicate's FMR to the target, which a deployed one is not.
      figure.uncertainty.variance = std::fmax(figure.uncertainty.variance, fmr_variance(point));
    } else if (point.misses.trials() > 0 && !has_own_threshold(measurement)) {
      figure.spread = point.misses;
    }
    if (const auto target = targets_.find({measurement.metric, measurement.source});
        of_mated && target != targets_.end()) {
      figure.target = target->second;
      allow_for_threshold(figure, output, figures_.counted().rocs[measurement.cohort].mated(), point.misses,
                          intervals_.level);
    }
    figure.uncertainty.support.independent =
        measurement.metric->fmrs().empty() &&
        (!cohorts_.pairs().has_subjects() || (of_mated && figure.trials == figure.subjects));
  }

  /// From intervals of the cohorts' rates that are Bonferroni-corrected for the n - 1 gaps among n cohorts.
  std::vector<Interval> bounds_from_rates(const Measurement& measurement) const {
    const std::size_t count = measurement.at_threshold.size();
    if (intervals_.replicates == 0 || !measurement.metric->follows_from_rates() ||
        (!compares_rates(measurement) && !rests_on_few_errors(measurement)))
      return {};
    const double level = simultaneous_level(intervals_.level, std::max(static_cast<double>(count) - 1, 1.0));
    std::vector<Estimate> fmrs;
    std::vector<Estimate> fnmrs;
    for (const CohortErrors& point : measurement.at_threshold) {
      const std::size_t raters = raters_of(point.cohort);
      const auto estimate = [&](std::uint32_t type, std::uint64_t errors, double variance) -> Estimate {
        Figure rate;
        describe_support(point.cohort, {.type = type}, *measurement.metric, raters, rate);
        if (rate.trials == 0) return {};
        const double value = static_cast<double>(errors) / static_cast<double>(rate.trials);
        const auto [low, high] = proportion_interval(
            value, counts_plainly(point.cohort, raters) ? variance : 0, rate.uncertainty.support, level);
        return {value, low, high};
      };
      fmrs.push_back(estimate(MB_OUTPUT_OF_NON_MATED, point.errors.false_matches, fmr_variance(point)));
      fnmrs.push_back(estimate(MB_OUTPUT_OF_MATED, point.errors.false_non_matches, point.misses.variance()));
    }
    return span_over(measurement, fmrs, fnmrs);
  }

  void set_ends(const Measurement& measurement, const OutputInfo& output, Figure& figure) const {
    const auto [low, high] = interval_of(figure.estimate.value, figure.uncertainty, intervals_.level);
    figure.estimate.low = low;
    figure.estimate.high = high;
    if (compares_rates(measurement) && !measurement.metric->follows_from_rates())
      open_towards_equality(figure, output.better);
  }

  /// Replicates cannot show errors that were not seen, but the rates' own intervals allow for them.
  void reach_bounds(Figure& figure, Interval bounds) const {
    const double value = figure.estimate.value;
    const double error =
        std::max(bounds.high - value, value - bounds.low) / normal_quantile(intervals_.level);
    figure.uncertainty.shape = Uncertainty::Shape::normal;
    figure.uncertainty.variance = std::fmax(figure.uncertainty.variance, error * error);
  }

  static void set_gap_interval(Figure& figure, Interval bounds, int better) {
    figure.estimate.low = bounds.low;
    figure.estimate.high = bounds.high;
    const Interval range = figure.uncertainty.range;
    if ((better < 0 && bounds.low <= range.low) || (better > 0 && bounds.high >= range.high))
      add_note(figure.estimate, "the interval includes equal cohorts");
  }

  const Cohorts& cohorts_;
  const Figures& figures_;
  const IntervalSpec& intervals_;
  std::span<const EffectiveSubjects> effective_;
  std::map<std::pair<const Metric*, std::uint32_t>, TargetFmr> targets_;  ///< By the cohort that sets it.
};

}  // namespace

std::vector<EffectiveSubjects> set_intervals(const Cohorts& cohorts, Figures& figures,
                                             const IntervalSpec& intervals) {
  const auto measurements = figures.measurements();
  auto effective = intervals.replicates > 0 && !measurements.empty()
                       ? trace_errors(cohorts, figures)
                       : std::vector<EffectiveSubjects>(cohorts.cohorts().size());
  const IntervalMaker maker(cohorts, figures, intervals, effective);
  tbb::parallel_for(std::size_t{0}, measurements.size(),
                    [&](std::size_t i) { maker.complete(measurements[i]); });
  return effective;
}

}  // namespace matchbench
