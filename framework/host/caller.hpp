// Calls to a matcher that retry after a fault, and narrow it down to its sample or pair.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "host/worker.hpp"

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

/// How many samples or pairs go into one call.
class Pace {
 public:
  /// It starts at `least` and stays within `most`. `limit` is a call's, in seconds.
  Pace(std::size_t least, std::size_t most, double limit)
      : least_(least), most_(most), size_(least), limit_(limit) {}

  std::size_t size() const { return size_; }
  void note_call(std::size_t count, double seconds);
  /// For a matcher that failed on so many together, though on none of them alone.
  void note_too_many(std::size_t count);

 private:
  std::size_t least_, most_, size_;
  double limit_, quickest_ = limit_;
};

/// A fault counts only when it happens again, alone, in a fresh worker. So what is lost does not depend on
/// what else a worker did, nor on how many there are.
class Caller {
 public:
  /// `batch` is as in MatcherFacts.
  Caller(std::unique_ptr<MatcherRunner> runner, const MatcherLimits& limits, std::uint64_t batch = 1);

  /// `retry` is false for a sample that has faulted before.
  Reply extract(const SampleCall& sample, bool retry = true);
  /// How many samples to give `extract_many` next.
  std::size_t batch_size() const { return extraction_.size(); }
  /// A reply for each sample, as `extract` would give it.
  std::vector<Reply> extract_many(std::span<const SampleCall> samples);
  /// Hears of each run of pairs that is settled, and how. It may throw to give up.
  using Watch = std::function<void(std::size_t first, std::size_t count, const Reply&)>;
  BatchScores score(const PairBatch& batch, const Watch& watch = {});

 private:
  std::unique_ptr<MatcherRunner> runner_;
  Pace extraction_, comparison_;
};

}  // namespace matchbench
