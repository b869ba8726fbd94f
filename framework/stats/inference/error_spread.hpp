// How a cohort's errors at one threshold are spread over its subjects, and so what its trials are worth.
//
// A small cohort that happens to hold no difficult subject looks steadier than it is. The cohorts of a
// grouping therefore pool what they show of how errors cluster.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "stats/inference/intervals.hpp"

namespace matchbench {

/// The variances are of the FMR. With e(a, b) the false matches between two subjects beyond their share,
/// over `trials`, and R(a) its sum over b:
struct FalseMatchSpread {
  double errors = 0, trials = 0;
  double subjects = 0;       ///< As many with equal shares of the pairs would tell as much.
  double by_subject = 0;     ///< The sum of R(a) squared, which holds `by_pair` twice.
  double by_pair = 0;        ///< The sum of e(a, b) squared.
  double leverage = 1;       ///< Makes up for measuring each subject against a rate that it is part of.
  double worst_subject = 0;  ///< The largest R(a).

  /// Unbiased, but too small where a few pairs of subjects, such as twins, make most false matches.
  double variance() const;
  /// What resampling subjects gives on average.
  double cautious_variance() const;
};

/// The false non-matches of a cohort's subjects.
class MissSpread {
 public:
  /// `count` subjects who each missed `misses` of `trials`.
  void add(double misses, double trials, double count = 1);
  void add(const MissSpread& other);

  double trials() const { return trials_; }
  /// As many with equal trials would tell as much.
  double subjects() const;
  /// Between the outcomes of two trials of one subject, from 0 to 1.
  double correlation() const;
  /// Of the FNMR.
  double variance() const;

 private:
  /// Weighted sums over subjects of their rates, and of the `noise` variance that few trials give a rate.
  struct Sums {
    double weight = 0, weight_squared = 0, rate = 0, rate_by_rate = 0;
    double noise = 0, noise_by_square = 0;  ///< The second is by the weight squared.

    void add(const Sums& more, double count);
    double correlation() const;
  };
  double trials_ = 0, misses_ = 0, squared_trials_ = 0, squared_misses_ = 0, misses_by_trials_ = 0;
  /// Subjects with several trials, weighted equally and by their trials. Either way can be blind alone: the
  /// first to small differences between heavy subjects, and the second to all but the heaviest.
  std::array<Sums, 2> repeated_;
};

/// Any other proportion, of which the replicates tell all that is known.
struct ReplicatedProportion {
  double value;
  Uncertainty uncertainty;
};

/// For each cohort of a grouping, how many independent trials would give its rate the same variance.
std::vector<double> effective_trials(std::span<const FalseMatchSpread> cohorts);
std::vector<double> effective_trials(std::span<const MissSpread> cohorts);
std::vector<double> effective_trials(std::span<const ReplicatedProportion> cohorts);

}  // namespace matchbench
