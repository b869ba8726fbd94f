#include "sampling/survey_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "stats/inference/intervals.hpp"

namespace matchbench::sampling {
namespace {

/// Each unit's chance of being in the sample; 0 in an endless population.
std::vector<double> sampled_fractions(const Units& units) {
  std::vector<double> fractions(units.size(), 1);
  for (std::size_t stage = 0; stage < units.clusters.size(); ++stage) {
    const auto drawn = units.siblings(stage);
    for (std::size_t unit = 0; unit < units.size(); ++unit)
      fractions[unit] *= drawn[unit] / units.drawn_from[stage][unit];
  }
  return fractions;
}

/// The finite-population correction for finding no error. A sample of `fraction` misses k errors with a
/// chance of (1 - fraction)^k, where one from an endless population does so with exp(-fraction k).
double correction_without_errors(double fraction) {
  return fraction == 0 ? 1 : fraction / -std::log1p(-std::min(fraction, 1.0));
}

}  // namespace

SurveyEstimate::SurveyEstimate(const mb_estimate& found, const Units& units)
    : found_(found),
      binary_(std::ranges::all_of(units.values, [](double outcome) { return outcome == 0 || outcome == 1; })),
      plain_(binary_ && units.clusters.size() == 1) {
  struct Cluster {
    double weight = 0, fraction = 1;
  };
  std::map<std::uint32_t, Cluster> clusters;
  const auto fractions = sampled_fractions(units);
  const auto& subject_of = units.clusters[std::min<std::size_t>(1, units.clusters.size() - 1)];
  std::vector<bool> subjects(std::ranges::max(subject_of) + std::size_t{1});
  std::size_t first = 0;
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    if (!units.domain.empty() && units.domain[unit] == 0) continue;
    if (rows_++ == 0) first = unit;
    sum_ += units.values[unit];
    subjects[subject_of[unit]] = true;
    Cluster& cluster = clusters[units.clusters[0][unit]];
    cluster = {cluster.weight + units.weights[unit], std::min(cluster.fraction, fractions[unit])};
    plain_ =
        plain_ && units.weights[unit] == units.weights[first] && units.strata[unit] == units.strata[first];
  }
  subjects_ = static_cast<double>(std::ranges::count(subjects, true));
  clusters_ = static_cast<double>(clusters.size());
  plain_ = plain_ && clusters_ == rows_;
  population_ = rows_ / fractions[first];
  // Kish's effective number of clusters, which is infinite for a census.
  double total = 0;
  double squares = 0;
  for (const auto& [code, cluster] : clusters) {
    total += cluster.weight;
    squares += cluster.weight * cluster.weight * correction_without_errors(cluster.fraction);
  }
  error_free_trials_ = total * total / squares;
}

SurveyEstimate SurveyEstimate::grown(double growth) const {
  SurveyEstimate larger = *this;
  larger.found_.standard_error /= std::sqrt(growth);
  for (double* count :
       {&larger.found_.degrees_of_freedom, &larger.rows_, &larger.clusters_, &larger.error_free_trials_})
    *count *= growth;
  return larger;
}

SurveyEstimate SurveyEstimate::with_unseen_cluster(double direction) const {
  if (!binary_ || rows_ == clusters_ || !varies()) return *this;
  const double rate = found_.value;
  const double one_trial = std::pow(found_.standard_error, 2) / (rate * (1 - rate));
  SurveyEstimate moved = *this;
  const double share = difficult_share_at(rate);
  // Clopper and Pearson's bound already allows for one more trial.
  const double worse = std::clamp(rate + direction * std::max(0.0, share / clusters_ - one_trial), 0.0, 1.0);
  moved.found_.value = worse;
  moved.found_.standard_error = std::sqrt(worse * (1 - worse) * one_trial);
  return moved;
}

Estimate SurveyEstimate::standard_error() const {
  if (found_.degrees_of_freedom < 1 && std::isfinite(error_free_trials_)) return {.note = "too few clusters"};
  return {found_.standard_error};
}

Estimate SurveyEstimate::at_level(double level) const {
  const auto [value, error, freedom] = found_;
  if (!std::isfinite(value) || !std::isfinite(error))
    return {.value = value, .note = "the design gave no finite estimate"};
  if (is_census()) return {.value = value, .note = "exact: every unit was observed"};
  if (is_binomial()) {
    const auto [low, high] = beta_interval(value, rows_, level);
    return {value, low, high};
  }
  if (freedom < 1) return {.value = value, .note = "too few clusters for an interval"};
  const double t = student_quantile(level, freedom);
  if (!binary_) {
    if (!varies()) return {.value = value, .note = "the sample does not vary, so it gives no interval"};
    return {value, value - t * error, value + t * error};
  }
  const double ratio = student_quantile(level, rows_ - 1) / t;
  const auto [low, high] = beta_interval(
      value, varies() ? value * (1 - value) * std::pow(ratio / error, 2) : error_free_trials_, level);
  // A few errors of small weight give a small variance, but show no better than none at all that the rest of
  // the population is free of them. So the bound without errors and the rate add up as independent errors do.
  const double missed = 1 - std::pow((1 - level) / 2, 1 / error_free_trials_);
  const auto least_bound = [&](double rate) {
    return std::sqrt(1 - (1 - missed * missed) * (1 - std::pow(rate * clusters_ / rows_, 2)));
  };
  Estimate estimate{value, std::min(low, 1 - least_bound(1 - value)), std::max(high, least_bound(value))};
  if (plain_ && varies()) {
    // A finite population errs in whole units, which matters where few of them are left unseen.
    estimate.low = std::floor(estimate.low * population_) / population_;
    estimate.high = std::min(1.0, std::ceil(estimate.high * population_) / population_);
  }
  return estimate;
}

}  // namespace matchbench::sampling
