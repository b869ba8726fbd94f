// Sharing a whole number of units among strata.
//
// Units are handed out one at a time, each to the stratum with the greatest priority / (n (n + 1)). With
// a stratum's term of the variance as its priority, every step of that sequence is the exact integer
// optimum for its total (Wright 2012); with its squared share, it is proportional. Bisection finds the
// place in the sequence, so the time does not grow with the sample.
#pragma once

#include <functional>

#include "goal.hpp"

namespace sampling {

/// A stratum, from which n units give the estimate a variance of between (1/n - 1/units) + within/n.
struct Part {
  double priority;
  double between, within;
  double units;
  double cost;         ///< Of one unit.
  double counted = 1;  ///< What one unit adds to the sample's `size`.

  double least() const { return std::min(2.0, units); }
  double most() const { return std::min(units, most_units); }
  double spread() const { return between + within; }
  double variance(double n) const { return between * (1 / n - 1 / units) + within / n; }
  double gain(double n) const { return priority / (n * (n + 1)); }
};

struct Allocation {
  std::vector<double> sizes;
  double size = 0, cost = 0, variance = 0;
};

inline Allocation allocation_of(std::span<const Part> parts, std::vector<double> sizes) {
  Allocation allocation{std::move(sizes)};
  for (std::size_t k = 0; k < parts.size(); ++k) {
    allocation.size += allocation.sizes[k] * parts[k].counted;
    allocation.cost += allocation.sizes[k] * parts[k].cost;
    allocation.variance += parts[k].variance(allocation.sizes[k]);
  }
  return allocation;
}

/// The sequence once every unit that gains more than `price` is handed out.
inline Allocation allocation_at(std::span<const Part> parts, double price) {
  std::vector<double> sizes;
  sizes.reserve(parts.size());
  for (const Part& part : parts) {
    const double wanted = std::ceil(std::sqrt(part.priority / price + 0.25) - 0.5);
    sizes.push_back(std::clamp(wanted, part.least(), part.most()));
  }
  return allocation_of(parts, std::move(sizes));
}

inline constexpr double lowest_price = 1e-200;
inline constexpr double highest_price = 1e200;

/// The last step of the sequence before a condition holds and the first where it does, if they exist.
struct Crossing {
  std::optional<Allocation> before, after;
  double price = 0;  ///< The gain of the unit between them.
};

inline Crossing crossing(std::span<const Part> parts, const std::function<bool(const Allocation&)>& holds) {
  double low = lowest_price;
  double high = highest_price;
  if (auto least = allocation_at(parts, high); holds(least)) return {std::nullopt, least};
  if (auto most = allocation_at(parts, low); !holds(most)) return {most, std::nullopt};
  for (int halving = 0; halving < 56; ++halving) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    (holds(allocation_at(parts, middle)) ? low : high) = middle;
  }
  // Strata that tie at this price take their turns, the most variable first.
  for (Allocation before = allocation_at(parts, high);;) {
    const auto claim = [&](std::size_t k) {
      const double size = before.sizes[k];
      return std::pair{size < parts[k].most() ? parts[k].gain(size) : -1, known_or(parts[k].spread(), 0)};
    };
    std::size_t next = 0;
    for (std::size_t k = 1; k < parts.size(); ++k) next = claim(k) > claim(next) ? k : next;
    std::vector<double> sizes = before.sizes;
    ++sizes[next];
    Allocation after = allocation_of(parts, std::move(sizes));
    if (holds(after)) return {before, after, claim(next).first};
    before = std::move(after);
  }
}

inline bool meets(const Allocation& allocation, const Goal& goal) {
  constexpr double rounding = 1e-14;
  if (goal.kind == Goal::Kind::bound) return allocation.variance <= goal.allowed_variance() * (1 + rounding);
  return (goal.kind == Goal::Kind::size ? allocation.size : allocation.cost) <= goal.amount * (1 + rounding);
}

/// The first step that meets a bound, or the last within a size or a budget, and the price there.
inline std::pair<std::optional<Allocation>, double> allocate_for(std::span<const Part> parts,
                                                                 const Goal& goal) {
  const bool bounded = goal.kind == Goal::Kind::bound;
  const Crossing found =
      crossing(parts, [&](const Allocation& step) { return meets(step, goal) == bounded; });
  return {bounded ? found.after : found.before, found.price};
}

/// What a plan keeps low: its cost for a bound, and otherwise its variance.
inline double loss(const Allocation& allocation, const Goal& goal) {
  return goal.kind == Goal::Kind::bound ? allocation.cost : allocation.variance;
}

/// No allocation has a smaller loss: this is the optimum in fractions of units, without upper limits.
inline double least_loss(std::span<const Part> parts, const Goal& goal) {
  double roots = 0;
  double correction = 0;
  double least_cost = 0;
  for (const Part& part : parts) {
    roots += std::sqrt(part.spread() * (goal.kind == Goal::Kind::size ? part.counted : part.cost));
    correction += part.between / part.units;
    least_cost += part.least() * part.cost;
  }
  if (goal.kind != Goal::Kind::bound) return square(roots) / goal.amount - correction;
  return std::max(least_cost, square(roots) / (goal.allowed_variance() + correction));
}

/// Says why `allocate_for` found nothing.
[[noreturn]] inline void refuse_goal(std::span<const Part> parts, const Goal& goal,
                                     const mb::Population& population) {
  if (goal.kind != Goal::Kind::bound) {
    const Allocation least = allocation_at(parts, highest_price);
    const bool sized = goal.kind == Goal::Kind::size;
    throw mb::Refusal(
        std::string(sized ? "a size of " : "a budget of ") + shown(goal.amount) +
        " is too small: drawing two from each stratum, the fewest that give a standard error, takes " +
        shown(sized ? least.size : least.cost));
  }
  const auto left = [](const Part& part) { return part.variance(part.most()); };
  const auto worst = static_cast<std::size_t>(std::ranges::max_element(parts, {}, left) - parts.begin());
  throw mb::Refusal("a bound of " + shown(goal.amount) + " cannot be met: the largest sample reaches " +
                    shown(goal.z * std::sqrt(allocation_at(parts, lowest_price).variance)) + ", and " +
                    named(population.strata[worst]) + " adds most to that");
}

}  // namespace sampling
