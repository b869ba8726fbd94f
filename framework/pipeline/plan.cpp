#include "pipeline/plan.hpp"
#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "counting/budget.hpp"
#include "pipeline/assembly.hpp"
#include "pipeline/over/over.hpp"
#include "pipeline/run.hpp"
#include "pipeline/schedule.hpp"
#include "sampling/designs.hpp"

namespace matchbench {
namespace {

/// The smallest power of ten at which `pairs` allow `errors` false matches.
std::string smallest_fmr(std::uint64_t pairs, std::uint64_t errors) {
  int power = 0;
  for (pairs /= errors; pairs >= 10; pairs /= 10) ++power;
  return power == 0 ? "-" : fmt::format("1e-{}", power);
}

std::string describe_group(const Group& group) {
  constexpr std::size_t most_listed = 60;
  std::vector<std::string> names;
  for (const System* system : group.systems) names.push_back(system->name);
  std::vector<const Cohort*> listed;
  std::size_t width = 6;
  for (const auto& cohort : group.cohorts->cohorts()) {
    if (!group.cohorts->divisions()[cohort.division].crossed) listed.push_back(&cohort);
    if (listed.size() <= most_listed) width = std::max(width, listed.back()->name.size());
  }
  const auto line = [&](const auto&... cells) {
    return fmt::format("  {:<{}} {:>11} {:>13} {:>17} {:>13} {:>15}\n", cells...);
  };
  std::string text = fmt::format("Pairs of {}\n", join(names, ", "));
  text += line("cohort", width, "subjects", "mated", "non-mated", "lowest FMR",
               fmt::format("with {} errors", steady_errors));
  for (const Cohort* cohort : std::span(listed).first(std::min(listed.size(), most_listed))) {
    text +=
        line(cohort->name, width, group.cohorts->pairs().has_subjects() ? with_commas(cohort->subjects) : "-",
             with_commas(cohort->mated), with_commas(cohort->non_mated), smallest_fmr(cohort->non_mated, 1),
             smallest_fmr(cohort->non_mated, steady_errors));
  }
  if (listed.size() > most_listed)
    text += fmt::format("  and {} more cohorts\n", with_commas(listed.size() - most_listed));
  return text + "\n";
}

}  // namespace

DryRun::DryRun(const Experiment& experiment, Registry& registry, const Machine& machine, Assembly& assembly,
               Results& results)
    : study(assembly.study(false)),
      schedule(make_schedule(experiment, study, registry, machine, results)),
      budget(plan_budget(schedule, experiment.intervals, machine)) {
  const OverStudies checked(experiment, study, registry, machine);
  run_designs(experiment, schedule.metrics, nullptr, results, assembly.files());
}

std::string plan_experiment(const Experiment& experiment, Registry& registry, const Machine& machine) {
  Results results;
  Assembly assembly(experiment, machine, results);
  const auto [study, schedule, budget] = DryRun(experiment, registry, machine, assembly, results);

  std::string text = results.simulated ? "The data is simulated.\n\n" : "";
  for (const auto& group : schedule.groups) text += describe_group(group);
  if (experiment.pairs.trials)
    text += "The evaluation is narrowed to the trials that are picked from these pairs.\n";
  std::vector<std::string> names;
  for (const auto& metric : schedule.metrics) names.push_back(metric.spec().name);
  if (!names.empty()) text += fmt::format("Metrics: {}\n", join(names, ", "));
  for (const auto& [name, matching] : assembly.matchings()) {
    const std::string failure = matching->failure();
    text += fmt::format("Matcher {}: {}\n", name,
                        failure.empty() ? matching->cached_work(*assembly.matcher_pairs()) : failure);
  }
  for (const auto& design : experiment.designs) text += fmt::format("Design {}: checked\n", design.name);
  text += fmt::format("Memory: about {} MiB of {} MiB, beyond mapped input and matchers\n",
                      (budget.bytes >> 20U) + 1, machine.memory >> 20U);
  for (const auto& remark : results.remarks) text += remark + "\n";
  for (const auto& warning : results.warnings) text += "Warning: " + warning + "\n";
  return text;
}

}  // namespace matchbench
