// Which subjects a cohort's pairs and errors belong to.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "protocol/cohorts.hpp"
#include "stats/exact_roc.hpp"
#include "stats/inference/error_spread.hpp"

namespace matchbench {

/// Sums by subject, which cost only as much to read and to clear as there are subjects with one.
class SubjectSums {
 public:
  explicit SubjectSums(std::size_t subjects) : sums_(subjects) {}

  /// `amount` is above 0.
  void add(std::uint32_t subject, double amount) {
    if (sums_[subject] == 0) subjects_.push_back(subject);
    sums_[subject] += amount;
  }
  double operator[](std::uint32_t subject) const { return sums_[subject]; }
  std::span<const std::uint32_t> subjects() const { return subjects_; }
  double sum_of_powers(int power) const;
  /// How many equal sums would be as evenly shared: the squared total over the sum of squares.
  double effective_subjects() const;
  void clear();

 private:
  std::vector<double> sums_;
  std::vector<std::uint32_t> subjects_;
};

/// One thread's view of one cohort at a time. Without subject ids, each pair has people of its own.
class CohortSubjects {
 public:
  explicit CohortSubjects(const Cohorts& cohorts);

  /// `roc` is that cohort's, and outlives the questions below.
  void load(std::uint32_t cohort, const ExactRoc& roc);

  /// As many subjects with equal shares of the mated or the non-mated pairs would tell as much.
  double mated_subjects() const;
  double non_mated_subjects() const;

  /// Of the `count` most alike non-mated pairs, or as much of them as was kept.
  FalseMatchSpread false_matches(std::uint64_t count);
  /// Of the `count` least alike mated pairs.
  MissSpread misses(std::uint64_t count);

 private:
  struct KeptPair {
    std::uint32_t low, high;  ///< Subjects.
    float weight;
  };

  /// Extends `kept_` until it stands for `count` pairs or holds all that were kept.
  void read_kept(double count);
  void count_grid_trials(std::uint32_t cohort);
  /// What the sum of R(a) squared would be on average, were the pairs dealt to these subjects afresh.
  double excess_if_dealt_again(double rate) const;
  /// The sum over pairs of subjects of their squared excess of false matches.
  double excess_by_pair(std::span<const KeptPair> errors, double scale, double rate);

  const Cohorts* cohorts_;
  const Cohort* cohort_ = nullptr;
  const ExactRoc* roc_ = nullptr;
  bool sparse_ = false;
  SubjectSums mated_, non_mated_;
  SubjectSums scratch_, more_scratch_;
  Buffer<std::uint32_t> of_mated_;  ///< The subject of each mated pair, most alike first.
  Buffer<KeptPair> kept_;           ///< Most alike first.
  double kept_weight_ = 0;
  Buffer<KeptPair> by_subject_;
  /// By subject, and all 0 between questions.
  std::vector<std::uint32_t> places_;
  std::vector<double> seen_;
};

}  // namespace matchbench
