// The plan of a sample that gives every unit the same chance.
#pragma once

#include "plan_report.hpp"

namespace sampling {

/// Reports the plan and returns its size.
inline double plan_simple(const Goal& goal, const mb::Population& population, const mb::Findings& findings) {
  check_goal(goal, population);
  const mb::Stratum all = pooled(population);
  double size = goal.amount;
  if (goal.kind == Goal::Kind::bound) {
    size = simple_size(goal, population);
    if (std::isnan(size)) throw mb::Refusal("pooling strata needs a `mean` beside each `variance`");
    size = std::min(size, all.size);
    if (size > most_units) throw mb::Refusal("a bound of " + shown(goal.amount) + " takes over 10^12 units");
  } else if (goal.kind == Goal::Kind::budget) {
    size = std::min(all.size, std::floor(goal.amount / known_or(all.cost, 1) + 1e-9));
    if (size < 1) throw mb::Refusal("a budget of " + shown(goal.amount) + " pays for no unit");
  }
  findings.of_all("size", size, size == all.size ? whole_population(population) : "");
  if (!std::isnan(all.cost)) findings.of_all("cost", size * all.cost, "on average");
  const mb::Stratum varying = pooled_for_variance(population);
  const double bound = simple_bound(goal, population, size);
  report_bound(goal, population, simple_variance(varying, size), bound, findings);
  report_size_curve(goal, population, bound, findings,
                    [&](const Goal& other) { return normal_size(varying, other); });
  std::vector<double> expected;
  for (std::size_t k = 0; k < population.strata.size(); ++k)
    findings.of_stratum(k, "expected_size", expected.emplace_back(size * population.strata[k].share));
  report_what_strata_show(population, expected, findings);
  return size;
}

}  // namespace sampling
