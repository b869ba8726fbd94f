// Tallies of shares of the pairs, passed from shards to the merge through the cache.
#pragma once

#include <optional>
#include <span>

#include "counting/counting.hpp"
#include "store/cache.hpp"

namespace matchbench {

/// Everything here is filed under one hash of the experiment, its inputs and its plugins, so shards of
/// anything else are never found.
class Shards {
 public:
  Shards(const std::string& cache, const std::string& experiment);

  /// Whether a shard has run of an experiment with this text, whatever its inputs then were.
  bool attempted() const;
  /// Names the hash. Before that, no shards are found.
  void select(Hash plan) { shelf_ = "shards/" + plan.hex(); }

  /// How many shards the work was cut into, if any has run. Of several attempts, the furthest along.
  std::optional<std::uint32_t> count() const;
  void mark_done(Shard shard) const;

  /// Tallies a shard of these systems into the cache, unless it is there.
  void store(const Counting& counting, std::span<Counted* const> systems, Shard shard) const;
  /// The first pass, from the stored tallies. A shard that is missing or damaged is counted here.
  void merge(const Counting& counting, std::span<Counted* const> systems, std::uint32_t count) const;

 private:
  Cache cache_;
  Hash experiment_;
  std::string shelf_;
};

}  // namespace matchbench
