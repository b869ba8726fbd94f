// What the bootstrap resamples, numbered once for the whole experiment so that all figures are paired.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "counting/group.hpp"
#include "stats/replicate_roc.hpp"

namespace matchbench {

class ResamplingUnits {
 public:
  explicit ResamplingUnits(std::span<const Group> groups);

  std::span<const UnitRange> strata() const { return strata_; }
  /// After all strata: the units among which a sparse list's pairs of subjects are dealt.
  UnitRange subject_pairs() const { return {next_unit(), dealt_units}; }
  /// By the roster's subject numbers.
  std::span<const std::uint32_t> of_subjects(const Cohorts& cohorts) const { return subjects_.at(&cohorts); }
  /// Valid while this and `cohorts` are. A cohort of a single rater does not resample raters.
  UnitsOf of_pairs(const Cohorts& cohorts, bool resample_raters) const;

 private:
  /// Pairs that share a unit form a random cluster, which leaves the variance unbiased. With this many, it is
  /// steady to 2%.
  static constexpr std::uint32_t dealt_units = 4096;

  std::uint32_t next_unit() const;
  std::uint32_t add_stratum(std::size_t count);
  void number_subjects(std::span<const Group> groups);
  void number_raters(std::span<const Group> groups);

  std::vector<UnitRange> strata_;
  std::map<const Cohorts*, std::vector<std::uint32_t>> subjects_;
  std::map<const Cohorts*, std::vector<std::uint32_t>> raters_;  ///< By kind.
  UnitRange pairs_{};  ///< Pairs without subjects are dealt among these by a hash.
};

/// Whether the cohort is part of a list in which most of its subjects never meet, as in LFW's.
bool is_sparse(const Cohorts& cohorts, std::uint32_t cohort);

/// How many raters gave the ratings that `roc` holds; 0 if they are not ratings.
std::size_t count_raters(const Pairs& pairs, const ExactRoc& roc);

}  // namespace matchbench
