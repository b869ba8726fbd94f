#include "counting/budget.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/memory.hpp"

namespace matchbench {
namespace {

constexpr std::uint64_t mebibyte = 1U << 20U;

/// What a group's pairs hold for the whole run.
std::uint64_t group_bytes(const Group& group, const IntervalSpec& intervals, unsigned threads) {
  const Cohorts& cohorts = *group.cohorts;
  const Pairs& pairs = cohorts.pairs();
  const std::uint64_t divisions = cohorts.divisions().size();
  const std::uint64_t samples = pairs.probes->count + pairs.references->count;
  const std::uint64_t entries = pairs.listed ? pairs.columns() : 0;
  const std::uint64_t weights = intervals.replicates > 0 ? 128 * std::uint64_t{threads} : 0;
  return samples * (100 + 16 * divisions) + cohorts.mated().size() * sizeof(Cell) +
         entries * (12 + 2 * divisions + sizeof(double) * group.systems.size()) +
         cohorts.roster().subjects.size() * (200 + weights);
}

/// More systems in a batch than this holds save no time. Unless they share what they read, a few for each
/// thread are enough, and the next batch takes over their memory.
std::uint64_t ample_batch(const Group& group, unsigned threads) {
  const bool apart = sharing_sets(group.systems).size() == group.systems.size();
  return std::min<std::uint64_t>(apart ? 128 * std::uint64_t{threads} : UINT64_MAX, 1024) * mebibyte;
}

}  // namespace

Budget plan_budget(const Schedule& schedule, const IntervalSpec& intervals, const Machine& machine) {
  constexpr std::uint64_t allowance = 16 * mebibyte;
  std::uint64_t lasting = allowance + 4 * mebibyte * machine.threads;
  std::uint64_t largest = 0;
  std::vector<std::uint64_t> working;
  std::uint64_t of_pairs = 0;
  for (const auto& group : schedule.groups) {
    of_pairs += group_bytes(group, intervals, machine.threads);
    for (const System* system : group.systems) {
      const CountingNeeds needs(*group.cohorts, *system, schedule.metrics, intervals);
      lasting += needs.lasting_bytes();
      largest = std::max(largest, working.emplace_back(needs.working_bytes(machine.threads)));
    }
  }
  // Reading may have left more, such as ids and unpacked files. That is measured, so it varies a little.
  // What lies within the allowance is passed over, so that a small run always needs the same figure.
  const std::uint64_t measured = memory_in_use();
  const std::uint64_t in_use = measured > allowance ? measured : 0;
  lasting += std::max(of_pairs, in_use);
  if (!schedule.groups.empty() && lasting + largest > machine.memory) {
    const std::uint64_t needed = (lasting + largest + in_use / 4) / mebibyte + 1;
    throw InputError(
        fmt::format("this experiment needs about {} MiB of memory, and the budget is {} MiB", needed,
                    machine.memory / mebibyte),
        {}, fmt::format("pass `--memory {}MiB`, or use fewer cohorts, replicates or threads", needed));
  }
  Budget budget{.bytes = lasting};
  auto next = working.begin();
  for (const auto& group : schedule.groups) {
    std::uint64_t held = 0;
    const std::uint64_t room = std::min(ample_batch(group, machine.threads), machine.memory - lasting);
    for (const System* system : group.systems) {
      if (system == group.systems.front() || held + *next > room) {
        budget.batches.push_back({&group});
        held = 0;
      }
      budget.batches.back().systems.push_back(system);
      held += *next++;
      budget.bytes = std::max(budget.bytes, lasting + held);
    }
  }
  return budget;
}

}  // namespace matchbench
