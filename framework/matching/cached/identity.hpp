// What a matcher's cached work is keyed by: its code, its options, their files and its limits.
#pragma once

#include "matching/cached/work.hpp"

namespace matchbench::matching {

MatcherLimits limits_of(const Setup& setup);

/// The plugin and its options by content, so that moving files keeps the cache.
Hash hash_configuration(const Setup& setup);

/// What starting the matcher showed. It is cached too, so a run that is all cached starts no worker.
struct Identity {
  MatcherFacts facts;
  Hash configuration, files;
  Hash place;  ///< Adds the paths to `configuration`, as they decide which files are loaded.
  bool cached = false;
  /// The worker that showed it, if one was started and may go on, so that a model is loaded only once.
  std::unique_ptr<MatcherRunner> runner;

  Identity(const Setup& setup, const Cache& cache);

  void remember(const Cache& cache);
};

Shelves shelves_for(const Setup& setup, const Identity& identity);

}  // namespace matchbench::matching
