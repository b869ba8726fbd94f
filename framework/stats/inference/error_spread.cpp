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
  rate_by_rate += count * more.rate_by_rate;
  noise += count * more.noise;
  noise_by_square += count * more.noise_by_square;
}

/// By analysis of variance about the weighted mean, so that it is the same for misses as for hits.
double MissSpread::Sums::correlation() const {
  const double freedom = weight - weight_squared / weight;
  if (!(freedom > 1e-12 * weight)) return 1;
  const double squares = rate_by_rate - rate * rate / weight;
  const double between = std::max(0.0, squares - noise + noise_by_square / weight) / freedom;
  const double within = (rate - rate_by_rate + noise) / weight;
  return between + within > 1e-15 ? between / (between + within) : 0;
}

void MissSpread::add(double misses, double trials, double count) {
  trials_ += count * trials;
  misses_ += count * misses;
  squared_trials_ += count * trials * trials;
  squared_misses_ += count * misses * misses;
  misses_by_trials_ += count * misses * trials;
  if (trials < 2) return;
  const double rate = misses / trials;
  const double noise = rate * (1 - rate) / (trials - 1);
  const auto weighed = [&](double weight) -> Sums {
    return {weight,         weight * weight,        weight * rate, weight * rate * rate,
            weight * noise, weight * weight * noise};
  };
  repeated_[0].add(weighed(1), count);
  repeated_[1].add(weighed(trials), count);
}

void MissSpread::add(const MissSpread& other) {
  trials_ += other.trials_;
  misses_ += other.misses_;
  squared_trials_ += other.squared_trials_;
  squared_misses_ += other.squared_misses_;
  misses_by_trials_ += other.misses_by_trials_;
  for (std::size_t i = 0; i < repeated_.size(); ++i) repeated_.at(i).add(other.repeated_.at(i), 1);
}

double MissSpread::subjects() const { return trials_ * trials_ / squared_trials_; }

double MissSpread::correlation() const {
  return std::max(repeated_[0].correlation(), repeated_[1].correlation());
}

double MissSpread::variance() const {
  const double rate = misses_ / trials_;
  const double squares = squared_misses_ - 2 * rate * misses_by_trials_ + rate * rate * squared_trials_;
  return std::max(squares, 0.0) / (trials_ * trials_ - squared_trials_);
}

/// The count of false matches x has a variance of about x (together + between x / subjects): `together` for
/// those that one pair of subjects makes together, and `between` for the differences between subjects.
std::vector<double> effective_trials(std::span<const FalseMatchSpread> cohorts) {
  double errors = 0;
  double trials = 0;
  double together = 0;
  double between = 0;
  double telling_errors = 0;
  double degrees_of_freedom = 0;
  for (const FalseMatchSpread& cohort : cohorts) {
    errors += cohort.errors;
    trials += cohort.trials;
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
    // Few errors may only mean that it lacks difficult subjects, so they count halfway to its share of all.
    const double likely = std::max(cohort.errors, std::sqrt(cohort.errors * errors * cohort.trials / trials));
    const double pooled = together + between * likely / cohort.subjects;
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
