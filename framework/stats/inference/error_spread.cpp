#include "stats/inference/error_spread.hpp"

#include <algorithm>
#include <cmath>

namespace matchbench {
namespace {

/// Widens a variance that is itself estimated, as Student's t does at the levels at which gaps are judged.
double allowance_for(double degrees_of_freedom) {
  constexpr double level = 0.99;
  return std::pow(student_quantile(level, std::max(degrees_of_freedom, 1.0)) / normal_quantile(level), 2);
}

}  // namespace

double FalseMatchSpread::variance() const { return leverage * std::max(by_subject - by_pair, by_pair); }

double FalseMatchSpread::cautious_variance() const { return leverage * by_subject + by_pair; }

void MissSpread::Sums::add(const Sums& more, double count) {
  weight += count * more.weight;
  weight_squared += count * more.weight_squared;
  rate += count * more.rate;
  rate_squared += count * more.rate_squared;
  both += count * more.both;
}

double MissSpread::Sums::correlation() const {
  const double others = weight * weight - weight_squared;
  if (!(others > 0)) return 1;
  // The chance that trials of two different subjects both miss.
  const double apart = (rate * rate - rate_squared) / others;
  const double room = rate / weight - apart;
  return room > 1e-15 ? std::clamp((both / weight - apart) / room, 0.0, 1.0) : 0;
}

void MissSpread::add(double misses, double trials, double count) {
  const double rate = misses / trials;
  const double both = trials > 1 ? rate * (misses - 1) / (trials - 1) : 0;
  const Sums by_trials{trials, trials * trials, misses, misses * misses, trials * both};
  by_trials_.add(by_trials, count);
  misses_by_trials_ += count * misses * trials;
  if (trials < 2) return;
  repeated_[0].add({1, 1, rate, rate * rate, both}, count);
  repeated_[1].add(by_trials, count);
}

void MissSpread::add(const MissSpread& other) {
  by_trials_.add(other.by_trials_, 1);
  misses_by_trials_ += other.misses_by_trials_;
  for (std::size_t i = 0; i < repeated_.size(); ++i) repeated_.at(i).add(other.repeated_.at(i), 1);
}

double MissSpread::subjects() const { return trials() * trials() / by_trials_.weight_squared; }

double MissSpread::correlation() const {
  return std::max(repeated_[0].correlation(), repeated_[1].correlation());
}

double MissSpread::variance() const {
  const double rate = by_trials_.rate / trials();
  const double squares =
      by_trials_.rate_squared - 2 * rate * misses_by_trials_ + rate * rate * by_trials_.weight_squared;
  return std::max(squares, 0.0) / (trials() * trials() - by_trials_.weight_squared);
}

/// The count of false matches x has a variance of about x (together + between x / subjects): `together` for
/// those that one pair of subjects makes together, and `between` for the differences between subjects.
std::vector<double> effective_trials(std::span<const FalseMatchSpread> cohorts) {
  double errors = 0;
  double together = 0;
  double between = 0;
  double telling_errors = 0;
  double degrees_of_freedom = 0;
  for (const FalseMatchSpread& cohort : cohorts) {
    errors += cohort.errors;
    together += cohort.by_pair * cohort.trials * cohort.trials;
    // Three subjects or fewer cannot tell a subject's effect from a pair's.
    if (cohort.subjects <= 3) continue;
    degrees_of_freedom += cohort.subjects - 1;
    if (cohort.errors == 0) continue;
    telling_errors += cohort.errors;
    between += cohort.subjects * std::max(cohort.variance() - cohort.by_pair, 0.0) * cohort.trials *
               cohort.trials / cohort.errors;
  }
  together = errors > 0 ? together / errors : 0;
  between = telling_errors > 0 ? between / telling_errors * allowance_for(degrees_of_freedom) : 0;
  std::vector<double> worth;
  for (const FalseMatchSpread& cohort : cohorts) {
    const double own =
        cohort.errors > 0 ? cohort.variance() * cohort.trials * cohort.trials / cohort.errors : 0;
    const double pooled = together + between * cohort.errors / cohort.subjects;
    const double binomial = 1 - cohort.errors / cohort.trials;
    const double effect = binomial > 0 ? std::max({own, pooled, binomial}) / binomial : HUGE_VAL;
    // At the worst, each subject is one trial.
    const double least = std::min(cohort.trials, cohort.subjects / 2);
    worth.push_back(degrees_of_freedom > 0 ? std::max(cohort.trials / effect, least) : least);
  }
  return worth;
}

std::vector<double> effective_trials(std::span<const MissSpread> cohorts) {
  MissSpread pooled;
  double subjects = 0;
  for (const MissSpread& cohort : cohorts) {
    pooled.add(cohort);
    subjects += cohort.subjects();
  }
  const double correlation = std::min(1.0, pooled.correlation() * allowance_for(subjects - 1));
  std::vector<double> worth;
  for (const MissSpread& cohort : cohorts)
    worth.push_back(1 / (correlation / cohort.subjects() + (1 - correlation) / cohort.trials()));
  return worth;
}

std::vector<double> effective_trials(std::span<const ReplicatedProportion> cohorts) {
  std::vector<double> worth;
  double binomial = 0;
  double seen = 0;
  double subjects = 0;
  for (const auto& [value, uncertainty] : cohorts) {
    const double own = uncertainty.support.subjects;
    worth.push_back(effective_count(value, uncertainty.variance, uncertainty.support));
    binomial += own * value * (1 - value);
    seen += own * own * value * (1 - value) / worth.back();
    subjects += own - 1;
  }
  const double per_subject = seen > 0 ? binomial / seen : HUGE_VAL;
  for (std::size_t i = 0; i < worth.size(); ++i) {
    const Support& support = cohorts[i].uncertainty.support;
    if (!support.independent)
      worth[i] = std::min(worth[i], per_subject * support.subjects) / allowance_for(subjects);
  }
  return worth;
}

}  // namespace matchbench
