// Calls to a matcher that retry after a fault, and narrow it down to its sample or pair.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "host/matcher.hpp"

namespace matchbench {

/// Pairs among some templates, numbered row by row unless they are `paired`.
struct PairBatch {
  std::vector<mb_bytes> templates;
  std::vector<std::uint32_t> probes, references;
  bool paired = false;

  CompareCall all() const { return {probes, references, paired}; }
};

struct BatchScores {
  std::vector<double> scores;
  std::map<std::size_t, Reply> failures;  ///< Refusals and faults, whose scores are NaN.
  double seconds = 0;                     ///< Of the last call.
};

/// A fault counts only when it happens again, alone, in a fresh worker. So what is lost does not depend on
/// what else a worker did, nor on how many there are.
class Caller {
 public:
  Caller(std::unique_ptr<MatcherRunner> runner, double compare_limit);

  /// `retry` is false for a sample that has faulted before.
  Reply extract(std::string_view content, std::uint64_t index, std::uint32_t role, bool retry = true);
  /// Hears of each run of pairs that is settled, and how. It may throw to give up.
  using Watch = std::function<void(std::size_t first, std::size_t count, const Reply&)>;
  BatchScores score(const PairBatch& batch, const Watch& watch = {});

 private:
  void adjust_pace(std::size_t count, double seconds);

  std::unique_ptr<MatcherRunner> runner_;
  double aim_seconds_;
  std::size_t pace_ = 1, top_pace_ = 16384;  ///< Pairs in a call.
};

}  // namespace matchbench
