// The simple random sample that every design is measured against.
#pragma once

#include "rare_errors.hpp"

namespace sampling {

/// The strata taken together, and endless if they only count a list.
inline mb::Stratum pooled_for_variance(const mb::Population& population) {
  mb::Stratum all = pooled(population);
  if (population.is_listed) all.size = mb::infinity;
  return all;
}

/// Of the mean of `size` units drawn at random without replacement.
inline double simple_variance(const mb::Stratum& all, double size) {
  return size >= all.size ? 0 : all.variance / size * (1 - (size - 1) / (all.size - 1));
}

/// n = z^2 N v / ((N-1) B^2 + z^2 v), in a form that holds for infinite N, and at least two.
inline double normal_size(const mb::Stratum& all, const Goal& goal) {
  const double unlimited = all.variance / goal.allowed_variance();
  if (std::isnan(unlimited)) return mb::nan;
  return std::min(all.size, std::max(2.0, round_up(unlimited / (1 + (unlimited - 1) / all.size))));
}

inline double simple_bound(const Goal& goal, const mb::Population& population, double size) {
  mb::Stratum all = pooled_for_variance(population);
  all.share = 1;
  return bound_reached(goal, population, simple_variance(all, size), {&all, 1}, {&size, 1});
}

/// The size at which the goal's bound holds, which a list may be too short for. NaN if the strata cannot
/// be pooled.
inline double simple_size(const Goal& goal, const mb::Population& population) {
  const mb::Stratum all = pooled_for_variance(population);
  return plan_that_holds(
             goal, [&](const Goal& tighter) { return std::optional(normal_size(all, tighter)); },
             [&](double size) { return simple_bound(goal, population, size); })
      .value_or(mb::nan);
}

}  // namespace sampling
