// The bound of a sample that holds few errors. Its estimate moves in steps and is skewed, so z standard
// errors can hold in only 90% of samples where 95% were promised. Here the distribution is summed instead.
#pragma once

#include <map>

#include "goal.hpp"
#include "matchbench/errors.hpp"

namespace sampling {

/// A smaller population cannot have a given rate to within a point, so there is no distribution to sum.
inline constexpr double smallest_population = 100;

/// Values with their chances.
using Distribution = std::vector<std::pair<double, double>>;

/// Of the error of the rate in `trials` draws from `units`, without replacement if those are finite.
inline Distribution sampling_errors(double rate, double trials, double units) {
  const double events = std::round(rate * units);
  const bool finite = std::isfinite(units);
  if (finite) rate = events / units;
  const double reach = 8 + 8 * std::sqrt(trials * rate * (1 - rate));
  const double first =
      std::max({0.0, std::floor(trials * rate - reach), finite ? trials + events - units : 0});
  const double last = std::min({trials, std::ceil(trials * rate + reach), finite ? events : trials});
  Distribution errors;
  double chance = 1;
  double total = 0;
  for (int step = 0; first + step <= last; ++step) {
    const double x = first + step;
    errors.emplace_back(x / trials - rate, chance);
    total += chance;
    chance *= (trials - x) / (x + 1) *
              (finite ? (events - x) / (units - events - trials + x + 1) : rate / (1 - rate));
  }
  for (auto& entry : errors) entry.second /= total;
  return errors;
}

/// Of `sum` plus `weight` times `term`. Values within `grain` of each other merge at their mean.
inline Distribution added(const Distribution& sum, double weight, const Distribution& term, double grain) {
  std::map<double, std::pair<double, double>> bins;
  for (const auto& [before, chance] : sum) {
    for (const auto& [error, own_chance] : term) {
      if (chance * own_chance < 1e-10) continue;
      const double value = before + weight * error;
      auto& [moment, mass] = bins[std::round(value / grain)];
      moment += value * chance * own_chance;
      mass += chance * own_chance;
    }
  }
  Distribution total;
  for (const auto& [bin, sums] : bins) total.emplace_back(sums.first / sums.second, sums.second);
  return total;
}

/// Whether the count of errors behind an estimate has a variance below 30. Above that, z standard errors
/// hold to within about a point of their level.
inline bool has_few_errors(const mb::Population& population, double variance) {
  const double rate = pooled(population).mean;
  return population.is_rate && variance > 0 && square(rate * (1 - rate)) / variance < mb::steady_errors;
}

/// The error that a sample with this `variance`, of `sizes` units from `strata`, stays within at the
/// goal's level.
inline double bound_reached(const Goal& goal, const mb::Population& population, double variance,
                            std::span<const mb::Stratum> strata, std::span<const double> sizes) {
  const double normal = goal.z * std::sqrt(variance);
  const bool finite = !population.is_listed && std::isfinite(strata[0].size);
  if (!has_few_errors(population, variance) || (finite && pooled(population).size < smallest_population))
    return normal;
  Distribution errors{{0, 1}};
  for (std::size_t k = 0; k < strata.size(); ++k) {
    const double rate = std::min(strata[k].mean, 1 - strata[k].mean);
    if (const bool varies = rate > 0 && strata[k].variance > 0; !varies) continue;
    // A unit that averages several trials is worth more than one.
    const double worth = rate * (1 - rate) / strata[k].variance;
    const double trials = std::max(1.0, std::round(sizes[k] * worth));
    const double units = finite ? std::max(trials, std::round(strata[k].size * worth)) : mb::infinity;
    errors = added(errors, strata[k].mean > 0.5 ? -strata[k].share : strata[k].share,
                   sampling_errors(rate, trials, units), normal / 100);
  }
  std::ranges::sort(errors, {}, [](const auto& entry) { return std::abs(entry.first); });
  const auto quantile = [&](double level) {
    double held = 0;
    const auto found =
        std::ranges::find_if(errors, [&](const auto& entry) { return (held += entry.second) >= level; });
    return found == errors.end() ? normal : std::abs(found->first);
  };
  // A finite population's rate was rounded to whole errors, so a near miss says nothing.
  const double leeway = finite ? 0.015 : 0;
  return quantile(goal.level() - leeway) <= normal ? normal : quantile(goal.level());
}

/// `plan_for(goal)`, grown until `bound_of` it meets a goal that is a bound. None if that is out of reach.
template <class PlanFor, class BoundOf>
auto plan_that_holds(const Goal& goal, const PlanFor& plan_for, const BoundOf& bound_of) {
  auto plan = plan_for(goal);
  Goal tighter = goal;
  while (goal.kind == Goal::Kind::bound && plan && bound_of(*plan) > goal.amount * (1 + 1e-12)) {
    tighter.amount *= 0.998;
    plan = plan_for(tighter);
  }
  return plan;
}

}  // namespace sampling
