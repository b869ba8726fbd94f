// Sizing for an FMR, whose trials are pairs of subjects.
#pragma once

#include "goal.hpp"

namespace sampling {

/// The least n with a/n + b/(n(n-1)) <= 1: a stratum's `variance` and `pair_variance`, each over the
/// variance that is allowed.
inline double subjects_for(double a, double b) {
  return std::max(2.0, round_up((1 + a + std::sqrt(square(a - 1) + 4 * b)) / 2));
}

}  // namespace sampling
