// Subjects against the independent trials that they are worth.
#pragma once

#include "goal.hpp"

namespace sampling {

/// The least n with a/n + b/(n(n-1)) <= 1: a stratum's `variance` and `pair_variance`, each over the
/// variance that is allowed.
inline double subjects_for(double a, double b) {
  return std::max(2.0, round_up((1 + a + std::sqrt(square(a - 1) + 4 * b)) / 2));
}

/// n subjects are worth 1 / (own/n + shared/(n(n-1))) independent trials. `shared` is 0 unless the trials are
/// pairs of subjects.
struct Worth {
  double own, shared;

  /// Whether each subject is one trial.
  bool exact() const { return shared == 0 && std::abs(own - 1) < 1e-9; }
  double subjects(double trials) const {
    if (shared > 0) return subjects_for(own * trials, shared * trials);
    return exact() ? trials : round_up(own * trials);
  }
  double trials(double subjects) const {
    return std::floor(subjects / (own + (shared > 0 ? shared / (subjects - 1) : 0)) + 1e-6);
  }
};

}  // namespace sampling
