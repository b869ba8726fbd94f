// What every plan for a bound, a size or a budget reports.
#pragma once

#include <functional>

#include "matchbench/errors.hpp"
#include "simple_size.hpp"

namespace sampling {

inline constexpr std::array<mb::DesignOutput, 5> plan_outputs{
    {{"cost", "cost", MB_DESIGN_UNIT_PLAIN, mb::headline},
     {"simple_size", "size of a simple random sample", MB_DESIGN_UNIT_COUNT, mb::headline},
     {"saving", "saving against a simple random sample", MB_DESIGN_UNIT_PERCENT},
     {"expected_size", "expected size", MB_DESIGN_UNIT_PLAIN},
     {"error_free_bound", "lowest error rate that it can show", MB_DESIGN_UNIT_PERCENT}}};

inline const char* whole_population(const mb::Population& population) {
  return population.is_listed ? "the whole frame" : "the whole population";
}

/// Reports the bound that a plan has `reached` and words its aim.
inline void report_bound(const Goal& goal, const mb::Population& population, double variance, double reached,
                         const mb::Findings& findings) {
  if (std::isnan(reached)) return findings.of_all("bound", reached, "no rate or variance was given");
  findings.of_all("bound", reached,
                  has_few_errors(population, variance)
                      ? "the sample is worth fewer than 30 errors, so its own interval may be wider"
                      : "");
  const auto amount = [&](double bound) { return population.is_rate ? points(bound, 3) : shown(bound, 3); };
  const bool met = goal.kind == Goal::Kind::bound && reached <= goal.amount * (1 + 1e-12);
  if (goal.kind == Goal::Kind::bound && !met && population.is_listed) {
    findings.warn("the frame is too short for a bound of " + amount(goal.amount) + ": all of it gives " +
                  amount(reached) +
                  ". If the result is to describe these units and no others, add `population: " +
                  shown(pooled(population).size) + "`.");
  }
  if (reached == 0 && !met) return;
  findings.aim(std::string("know the overall ") + (population.is_rate ? "rate" : "mean") + " within " +
               amount(met ? goal.amount : reached) + " at " + percent(goal.level(), 3) + " confidence");
}

/// Reports the sizes for bounds around the plan's. `size_for` gives NaN for a goal that is out of reach.
inline void report_size_curve(const Goal& goal, const mb::Population& population, double reached,
                              const mb::Findings& findings,
                              const std::function<double(const Goal&)>& size_for) {
  const double centre = goal.kind == Goal::Kind::bound ? goal.amount : reached;
  if (std::isnan(centre) || centre == 0) return;
  const mb::Stratum all = pooled_for_variance(population);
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
    simple_sizes.push_back(normal_size(all, other));
    savings.push_back(1 - size / simple_sizes.back());
  }
  const char* table = "size_by_bound";
  findings.column(table, "bound", bounds);
  findings.column(table, "size", sizes);
  findings.column(table, "simple_size", simple_sizes);
  findings.column(table, "saving", savings);
  if (bounds.size() < 2) return;

  const mb_axis bound{"Error bound", MB_SCALE_LOG, population.is_rate ? MB_UNIT_PERCENT : MB_UNIT_PLAIN};
  mb::DesignChart size{"size",
                       "Size",
                       table,
                       "bound",
                       {{"size", "this design"}},
                       bound,
                       {"Sample size", MB_SCALE_LOG, MB_UNIT_PLAIN}};
  const bool differs = std::ranges::any_of(savings, [](double saving) { return std::abs(saving) > 0; });
  if (differs) size.lines.push_back({"simple_size", "simple random"});
  findings.chart(size);
  if (!differs) return;
  const mb_axis saving{"Saving against simple random", MB_SCALE_LINEAR, MB_UNIT_PERCENT};
  findings.chart({"saving", "Saving", table, "bound", {{"saving", "this design"}}, bound, saving});
}

/// Compares a plan with a simple random sample of the same population for the same bound.
inline void report_saving(const Goal& goal, const mb::Population& population, double size, double reached,
                          const mb::Findings& findings) {
  const Goal same =
      goal.with_bound(goal.kind == Goal::Kind::bound ? std::max(goal.amount, reached) : reached);
  const bool census = reached == 0 && size == pooled(population).size;
  const double simple = census ? size : simple_size(same, population);
  const std::string note = std::isnan(simple) ? "needs each stratum's rate, or its mean and variance" : "";
  findings.of_all("simple_size", simple, note);
  findings.of_all("saving", 1 - size / simple, note);
}

/// A plan for the overall rate may give a stratum so few units that they say nothing about it.
inline void report_what_strata_show(const mb::Population& population, std::span<const double> sizes,
                                    const mb::Findings& findings) {
  constexpr double telling = 0.1;
  const bool of_a_mean = !population.is_rate && !std::isnan(population.strata[0].variance);
  if (of_a_mean || sizes.size() < 2) return;
  std::vector<std::string> mute;
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    if (!population.is_listed && sizes[k] >= population.strata[k].size) continue;
    const double bound = mb::error_free_bound(sizes[k], 0.05);
    findings.of_stratum(k, "error_free_bound", bound,
                        bound > telling ? "too few to show anything about this stratum" : "");
    if (bound > telling)
      mute.push_back("`" + std::string(population.strata[k].name) + "` (" + shown(sizes[k], 2) + ")");
  }
  if (mute.empty()) return;
  findings.warn("the plan is for the overall rate, and takes too few to show anything about " + listed(mute) +
                ": even with no errors, the error rate there could be over " + percent(telling) +
                ". To show a rate for each stratum, use the design `claim`.");
}

}  // namespace sampling
