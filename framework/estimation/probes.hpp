// Evidence that is about probes rather than pairs: searches, and excerpts of the score matrix.
#pragma once

#include <span>
#include <vector>

#include "counting/counting.hpp"
#include "stats/weight_kernels.hpp"

namespace matchbench {

/// Subjects' weights in one replicate. By default they are all 1.
struct SubjectWeights {
  const UnitWeights* weights = nullptr;
  std::span<const std::uint32_t> units;
  std::size_t lane = 0;

  std::uint32_t operator()(std::uint32_t subject) const {
    return weights == nullptr ? 1 : weights[units[subject]][lane];
  }
};

/// Each cohort's probes. A probe belongs by its own labels, whatever the references', so cohorts that
/// look at the reference alone have none.
std::vector<std::vector<std::uint32_t>> probes_by_cohort(const Cohorts& cohorts);

/// One cohort's searches.
class CohortSearches {
 public:
  CohortSearches(const Roster& roster, const std::vector<Search>& searches,
                 std::vector<std::uint32_t> probes);

  std::span<const std::uint32_t> probes() const { return probes_; }
  struct Counts {
    std::uint64_t searches, subjects;
    double effective_subjects;
  };
  /// Of the searches with a mate, or of those without.
  Counts count(bool mated) const;
  /// For one cohort and one block of replicates. It remembers the last replicate asked for.
  struct Scratch {
    std::vector<mb_search> searches;
    std::size_t lane = block_replicates;
  };
  /// In the order of `probes()`.
  mb_searches evidence(const SubjectWeights& weight, Scratch& scratch) const;

 private:
  const Roster* roster_;
  const std::vector<Search>* searches_;
  std::vector<std::uint32_t> probes_;
  std::vector<mb_search> unweighted_;
  std::vector<std::uint32_t> subjects_;
  std::vector<std::uint32_t> contested_;  ///< The searches whose rank depends on the weights.
};

class Excerpt {
 public:
  Excerpt(const Cohorts& cohorts, std::uint32_t cohort, std::span<const std::uint32_t> probes,
          const System& system);

  mb_excerpt evidence(const SubjectWeights& weight, std::vector<std::uint32_t>& scratch) const;

 private:
  std::vector<double> scores_;
  std::vector<std::uint32_t> subjects_, reference_cohorts_;
};

}  // namespace matchbench
