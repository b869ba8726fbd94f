// What a matcher's cached work is keyed by: its code, its options, their files and its limits.
#pragma once

#include "matching/cached/work.hpp"

namespace matchbench::matching {

MatcherLimits limits_of(const MatcherSpec& spec);

/// The plugin and its options by content, so that moving files keeps the cache.
Hash hash_configuration(const Setup& setup);

/// What starting the matcher showed. It is cached too, so a run that is all cached starts no worker.
struct Identity {
  MatcherFacts facts;
  Hash configuration, libraries;
  Hash place;  ///< Adds the paths to `configuration`, as they decide which libraries are loaded.
  bool cached = false;

  Identity(const Setup& setup, const Cache& cache);

  void remember(const Cache& cache);
};

Shelves shelves_for(const Setup& setup, const Identity& identity);

}  // namespace matchbench::matching
