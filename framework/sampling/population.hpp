// Populations, frames and samples as the host holds them for a design.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/results/estimate.hpp"

namespace matchbench::sampling {

inline constexpr std::size_t most_strata = 1000;

/// As mb_stratum.
struct Stratum {
  std::string name;
  double share = undefined, size = undefined;
  double mean = undefined, variance = undefined, pair_variance = 0;
  double cost = undefined, clusters = undefined;
};

/// As mb_units; an array that is not given is empty.
struct Units {
  std::vector<std::uint32_t> strata;
  std::vector<double> values;
  std::vector<std::vector<std::uint32_t>> clusters;
  std::vector<double> weights;
  std::vector<std::vector<double>> drawn_from;
  std::vector<std::uint8_t> domain;

  std::size_t size() const { return strata.size(); }
  Units subset(std::span<const std::uint32_t> rows) const;
  /// The stratum or cluster within which each unit's cluster at `stage` was drawn.
  const std::vector<std::uint32_t>& parents(std::size_t stage) const {
    return stage == 0 ? strata : clusters[stage - 1];
  }
  /// For each unit, how many clusters at `stage` its parent holds.
  std::vector<double> siblings(std::size_t stage) const;
};

/// As mb_population.
struct Population {
  bool is_rate = false;
  std::vector<Stratum> strata;
  Units units, pilot;
  bool is_listed = false, holds_trials = false;
};

double total_of(const std::vector<Stratum>& strata, double Stratum::*member);

/// Numbers the distinct pairs of an `outer` and an `inner` code, in order of first appearance.
std::vector<std::uint32_t> nested_codes(std::span<const std::uint32_t> outer,
                                        std::span<const std::uint32_t> inner);

}  // namespace matchbench::sampling
