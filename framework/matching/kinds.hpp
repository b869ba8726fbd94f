// The two ways to run a matcher, between which `start_matching` chooses.
#pragma once

#include <memory>
#include <string>

#include "host/worker.hpp"
#include "matching/matching.hpp"
#include "matching/templates.hpp"

namespace matchbench::matching {

struct Setup {
  std::string system;
  MatcherSpec spec;
  std::shared_ptr<const Samples> samples;
  std::uint64_t seed = 0;
  Machine machine;
  std::string origin;  ///< Of the samples.

  /// Throws an InputError if the sample table cannot feed a matcher with these traits.
  void check_samples(std::uint32_t flags, std::uint64_t sample_count) const;
};

/// A cheap, trusted and thread-safe matcher is called whenever a score is read.
std::unique_ptr<Matching> direct_matching(const Setup& setup);

/// Any other scores each pair once, into the cache. Throws a MatcherFailure if it cannot start.
std::unique_ptr<Matching> cached_matching(const Setup& setup);

/// Scores that `matcher` computes as they are read.
std::shared_ptr<const ScoreSource> direct_source(std::shared_ptr<const Instance> matcher,
                                                 std::shared_ptr<const TemplateTable> table,
                                                 std::shared_ptr<const Pairs> pairs);

}  // namespace matchbench::matching
