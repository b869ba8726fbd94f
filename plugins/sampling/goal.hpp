// What a plan aims at, and what it needs to know of the population.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "matchbench/design.hpp"
#include "words.hpp"

namespace sampling {

/// No stratum is asked for more units than this, even if it is infinite.
inline constexpr double most_units = 1e12;

inline constexpr mb_option z_option =
    mb::number_option("z", "standard errors in the bound: 1.96 for 95%", "1.96", 0.1, 10);

/// The options of a `Goal`, followed by a design's own.
template <class... Own>
constexpr auto goal_options(Own... own) {
  return std::array{
      mb::number_option("bound", "largest error of the estimate, such as 0.01", mb::unset, 0),
      mb::integer_option("size", "units to draw, in place of `bound`", mb::unset, 1, most_units),
      mb::number_option("budget", "cost to stay within, in place of `bound`", mb::unset, 0), z_option,
      own...};
}

inline double square(double value) { return value * value; }
inline double known_or(double value, double otherwise) { return std::isnan(value) ? otherwise : value; }
inline double optional_number(const mb::Settings& settings, const char* option) {
  return settings.has(option) ? settings.number(option) : mb::nan;
}

/// Rounds up, except where only rounding error lifts a value past a whole number.
inline double round_up(double value) { return std::ceil(value * (1 - 1e-14)); }

struct Goal {
  enum class Kind { none, bound, size, budget };

  explicit Goal(const mb::Settings& settings) : z(settings.number("z")) {
    for (const auto& [name, meaning] :
         {std::pair{"bound", Kind::bound}, {"size", Kind::size}, {"budget", Kind::budget}}) {
      if (!settings.has(name)) continue;
      if (kind != Kind::none) throw mb::Refusal("give only one of `bound`, `size` and `budget`");
      kind = meaning;
      amount = settings.number(name);
      if (amount <= 0) throw mb::Refusal("`" + std::string(name) + "` must be above 0");
    }
  }

  Goal with_bound(double bound) const {
    Goal other = *this;
    other.kind = Kind::bound;
    other.amount = bound;
    return other;
  }
  double allowed_variance() const { return square(amount / z); }
  double level() const { return std::erf(z / std::numbers::sqrt2); }

  Kind kind = Kind::none;
  double amount = 0;
  double z;
};

/// The strata taken together. The variance includes that between their means.
inline mb::Stratum pooled(const mb::Population& population) {
  if (population.strata.size() == 1) return population.strata.front();
  mb::Stratum all{.name = "all", .share = 1};
  for (const auto& stratum : population.strata) {
    all.size += stratum.size;
    all.mean += stratum.share * stratum.mean;
    all.cost += stratum.share * stratum.cost;
  }
  for (const auto& stratum : population.strata) {
    all.variance += stratum.share * (stratum.variance + square(stratum.mean - all.mean));
  }
  return all;
}

inline void require_variances(const mb::Population& population, const std::string& purpose) {
  for (const auto& stratum : population.strata) {
    if (!std::isnan(stratum.variance)) continue;
    throw mb::Refusal(purpose + " needs a rate or a variance, and " + named(stratum) +
                      " has none; give `rate`, `strata` or `pilot` (a rate of 0.5 is the safe guess)");
  }
}

/// Refuses a goal that no design could plan for.
inline void check_goal(const Goal& goal, const mb::Population& population) {
  if (goal.kind == Goal::Kind::none) throw mb::Refusal("a plan needs option `bound`, `size` or `budget`");
  if (std::ranges::any_of(population.strata, [](const auto& stratum) { return stratum.pair_variance > 0; })) {
    throw mb::Refusal("an FMR rests on pairs of subjects, not on single ones; plan it with `target_fmr`");
  }
  const mb::Stratum all = pooled(population);
  if (goal.kind == Goal::Kind::size && goal.amount > all.size) {
    throw mb::Refusal("cannot draw " + shown(goal.amount) + " from a population of " + shown(all.size));
  }
  if (goal.kind != Goal::Kind::bound) return;
  require_variances(population, "a bound");
  if (population.is_rate && goal.amount >= 1) {
    throw mb::Refusal("a bound of " + shown(goal.amount) + " says nothing about a rate; 1% is written 0.01");
  }
  if (all.variance == 0) {
    throw mb::Refusal(named(population.strata.front()) +
                      (population.strata.size() > 1 ? ", like the rest," : "") +
                      " has no variance, so any sample would seem enough; if x of n trials were errors, "
                      "use the rate (x + 2) / (n + 4)");
  }
}

}  // namespace sampling
