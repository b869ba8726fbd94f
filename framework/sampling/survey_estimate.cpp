#include "sampling/survey_estimate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "matchbench/errors.hpp"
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
    std::uint32_t stratum = 0;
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
    cluster = {cluster.weight + units.weights[unit], std::min(cluster.fraction, fractions[unit]),
               units.strata[unit]};
    plain_ =
        plain_ && units.weights[unit] == units.weights[first] && units.strata[unit] == units.strata[first];
  }
  subjects_ = static_cast<double>(std::ranges::count(subjects, true));
  clusters_ = static_cast<double>(clusters.size());
  plain_ = plain_ && clusters_ == rows_;
  population_ = rows_ / fractions[first];
  // Kish's effective number of clusters, which is infinite for a census.
  struct Sums {
    double total = 0, squares = 0;
  };
  std::map<std::uint32_t, Sums> sums;
  for (const auto& [code, cluster] : clusters) {
    for (const std::uint32_t part : {0U, cluster.stratum + 1}) {
      sums[part].total += cluster.weight;
      sums[part].squares += cluster.weight * cluster.weight * correction_without_errors(cluster.fraction);
    }
  }
  for (const auto& [part, own] : sums)
    parts_.push_back({own.total / sums.at(0).total, own.total * own.total / own.squares});
}

SurveyEstimate SurveyEstimate::grown(double growth) const {
  SurveyEstimate larger = *this;
  larger.found_.standard_error /= std::sqrt(growth);
  for (double* count : {&larger.found_.degrees_of_freedom, &larger.rows_, &larger.clusters_})
    *count *= growth;
  for (Part& part : larger.parts_) part.error_free_trials *= growth;
  return larger;
}

SurveyEstimate SurveyEstimate::with_unseen_cluster(double direction) const {
  if (!varies()) return *this;
  const double rate = found_.value;
  const double one_trial = std::pow(found_.standard_error, 2) / (rate * (1 - rate));
  SurveyEstimate moved = *this;
  double heaviest = 0;
  for (const auto [share, trials] : parts_) heaviest = std::max(heaviest, share / trials);
  const double unseen = heaviest * (rows_ == clusters_ ? 1 : mb::difficult_share(rate));
  // Clopper and Pearson's bound already allows for one more trial.
  const double worse = std::clamp(rate + direction * std::max(0.0, unseen - one_trial), 0.0, 1.0);
  moved.found_.value = worse;
  moved.found_.standard_error = std::sqrt(worse * (1 - worse) * one_trial);
  return moved;
}

Estimate SurveyEstimate::standard_error() const {
  if (found_.degrees_of_freedom < 1 && std::isfinite(error_free_trials()))
    return {.note = "too few clusters"};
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
  if (!binary_) {
    if (!varies()) return {.value = value, .note = "the sample does not vary, so it gives no interval"};
    const double reach = student_quantile(level, freedom) * error;
    return {value, value - reach, value + reach};
  }
  const auto [low, high] = rate_interval(level);
  Estimate estimate{value, low, high};
  const Interval open = with_missed_errors({low, high}, level);
  if (parts_.size() > 2 && open.high - open.low > 1.15 * (high - low)) {
    estimate.note = fmt::format(
        "a thinly sampled stratum may hold cases that the sample missed, so the rate may be {:.3g} to "
        "{:.3g}%",
        100 * open.low, 100 * open.high);
  }
  return estimate;
}

Interval SurveyEstimate::rate_interval(double level) const {
  const auto [value, error, freedom] = found_;
  const double ratio = student_quantile(level, rows_ - 1) / student_quantile(level, freedom);
  const auto [low, high] = beta_interval(
      value, varies() ? value * (1 - value) * std::pow(ratio / error, 2) : error_free_trials(), level);
  // A few errors of small weight give a small variance, but show no better than none at all that the rest of
  // the population is free of them. So the bound without errors and the rate add up as independent errors do.
  const double missed = error_free_bound(error_free_trials(), level);
  const auto least_bound = [&](double rate) {
    return std::sqrt(1 - (1 - missed * missed) * (1 - std::pow(rate * clusters_ / rows_, 2)));
  };
  const Interval interval{std::min(low, 1 - least_bound(1 - value)), std::max(high, least_bound(value))};
  if (!plain_ || !varies()) return interval;
  // A finite population errs in whole units, which matters where few of them are left unseen.
  return {std::floor(interval.low * population_) / population_,
          std::min(1.0, std::ceil(interval.high * population_) / population_)};
}

/// They may be spread over all strata, or all lie in one.
Interval SurveyEstimate::with_missed_errors(Interval interval, double level) const {
  double missed = 0;
  for (const auto [share, trials] : parts_)
    missed = std::max(missed, share * error_free_bound(trials, level));
  return allowing_for(missed, value(), interval);
}

Interval SurveyEstimate::cautious(double level, double direction) const {
  if (binary_ && !is_binomial()) {
    const SurveyEstimate moved = with_unseen_cluster(direction);
    return moved.with_missed_errors(moved.rate_interval(level), level);
  }
  const Estimate plain = at_level(level);
  // Of a mean, such a cluster is three standard deviations out.
  const double shift = binary_ ? 0 : direction * 3 * found_.standard_error / std::sqrt(clusters_);
  return {plain.low + shift, plain.high + shift};
}

}  // namespace matchbench::sampling
