// What a plan aims at, and the simple random sample that every design is measured against.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "matchbench/design.hpp"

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

inline std::string shown(double value) {
  std::array<char, 32> text{};
  const int digits = value == std::floor(value) ? 15 : 4;
  static_cast<void>(std::snprintf(text.data(), text.size(), "%.*g", digits, value));
  return text.data();
}

inline std::string named(const mb::Stratum& stratum) { return "stratum `" + std::string(stratum.name) + "`"; }
inline double square(double value) { return value * value; }
inline double known_or(double value, double otherwise) { return std::isnan(value) ? otherwise : value; }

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
                      "use the rate (x + 0.5) / (n + 1)");
  }
}

/// Of the mean of `size` units drawn at random without replacement.
inline double simple_variance(const mb::Stratum& all, double size) {
  return size >= all.size ? 0 : all.variance / size * (1 - (size - 1) / (all.size - 1));
}

/// n = z^2 N v / ((N-1) B^2 + z^2 v), in a form that holds for infinite N, and at least two.
inline double simple_size(const mb::Stratum& all, const Goal& goal) {
  const double unlimited = all.variance / goal.allowed_variance();
  if (std::isnan(unlimited)) return mb::nan;
  return std::min(all.size, std::max(2.0, round_up(unlimited / (1 + (unlimited - 1) / all.size))));
}

/// Reports the bound that a plan reaches, and the sizes for bounds around it. `size_for` takes a goal
/// and gives NaN if it is out of reach.
template <class SizeFor>
void report_bound(const Goal& goal, const mb::Population& population, double variance,
                  const SizeFor& size_for, const mb::Findings& findings) {
  const double reached = goal.z * std::sqrt(variance);
  const mb::Stratum all = pooled(population);
  const double errors = square(std::min(all.mean, 1 - all.mean)) / variance;
  const char* rough =
      population.is_rate && errors < 30 ? "rough: the sample is worth fewer than 30 errors" : "";
  findings.of_all("bound", reached, std::isnan(reached) ? "no rate or variance was given" : rough);
  const double centre = goal.kind == Goal::Kind::bound ? goal.amount : reached;
  if (std::isnan(centre) || centre == 0) return;
  std::vector<double> bounds;
  std::vector<double> sizes;
  std::vector<double> simple_sizes;
  std::vector<double> savings;
  for (int step = -8; step <= 8; ++step) {
    const Goal other = goal.with_bound(centre * std::exp2(step / 4.0));
    const double size = size_for(other);
    if (std::isnan(size)) continue;
    bounds.push_back(other.amount);
    sizes.push_back(size);
    simple_sizes.push_back(simple_size(all, other));
    savings.push_back(1 - size / simple_sizes.back());
  }
  findings.column("size_by_bound", "bound", bounds);
  findings.column("size_by_bound", "size", sizes);
  findings.column("size_by_bound", "simple_size", simple_sizes);
  findings.column("size_by_bound", "saving", savings);
}

/// Compares a plan with a simple random sample of the same population for the same bound.
inline void report_saving(const Goal& goal, const mb::Stratum& all, double size, double variance,
                          const mb::Findings& findings) {
  const Goal same = goal.kind == Goal::Kind::bound ? goal : goal.with_bound(goal.z * std::sqrt(variance));
  const double simple = variance == 0 && size == all.size ? size : simple_size(all, same);
  const std::string note = std::isnan(simple) ? "needs each stratum's rate, or its mean and variance" : "";
  findings.of_all("simple_size", simple, note);
  findings.of_all("saving", 1 - size / simple, note);
}

/// Moves a simple random sample of `count` items to the front and drops the rest.
template <class Item>
void keep_random(std::vector<Item>& items, double count, mb::Random& random) {
  const std::size_t kept = std::min(items.size(), static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < kept; ++i) std::swap(items[i], items[i + random.below(items.size() - i)]);
  items.resize(kept);
}

}  // namespace sampling
