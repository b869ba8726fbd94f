#include "pipeline/guarded.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <exception>

#include "base/context.hpp"
#include "base/input_watch.hpp"
#include "base/memory.hpp"
#include "formats/bytes/extent.hpp"

namespace matchbench {
namespace {

/// In bytes, with an eighth or more to spare: they are bounds, because a second refusal wastes more than
/// spare memory does.
struct MemoryCosts {
  double fixed, line, cell, name, name_byte;
};

/// Of reading a sampling frame and drawing from it.
constexpr MemoryCosts frame_costs{32 << 20U, 112, 20, 16, 1.5};

/// Of reading, joining and counting a list of which half is mated.
MemoryCosts pair_costs(bool resampled) {
  return {256 << 20U, 128, 12, 200 + (resampled ? 64.0 * current_context().machine.threads : 0), 3};
}

double ample_memory(const std::set<std::string>& paths, const MemoryCosts& costs, std::uint64_t refused) {
  double bytes = 0;
  for (const auto& path : paths) {
    const Extent extent = extent_of(path);
    bytes += 1.125 * extent.unpacked + costs.line * extent.lines + costs.cell * extent.cells +
             costs.name * extent.names + costs.name_byte * extent.name_bytes;
  }
  // An estimate that the refusal has already passed is no guide.
  const auto passed = static_cast<double>(refused);
  return costs.fixed + (bytes > 1.125 * passed ? bytes : 2 * passed);
}

[[noreturn]] void refuse_budget(double needed, std::uint64_t budget) {
  const double mebibytes = std::ceil(needed / (1U << 20U));
  throw InputError(fmt::format("this experiment needs up to {:.0f} MiB of memory, and the budget is {} MiB",
                               mebibytes, budget >> 20U),
                   {}, fmt::format("pass `--memory {:.0f}MiB`", mebibytes));
}

void run_at_costs(const std::set<std::string>& paths, const MemoryCosts& costs,
                  const std::function<void()>& work) {
  run_within(current_context(), [&] {
    const Context& context = current_context();
    std::ranges::for_each(paths, watch_input);
    std::exception_ptr fault;
    context.meter->start(context.machine.memory);
    try {
      work();
    } catch (...) {
      fault = std::current_exception();
    }
    context.meter->stop();
    require_unchanged_inputs();
    if (const auto refused = context.meter->refused(); refused > 0)
      refuse_budget(ample_memory(paths, costs, refused), context.machine.memory);
    if (fault) std::rethrow_exception(fault);
  });
}

}  // namespace

void run_guarded(const Experiment& experiment, const std::function<void()>& work) {
  const bool frames_only = experiment.systems.empty() && !experiment.population;
  run_at_costs(experiment.paths, frames_only ? frame_costs : pair_costs(experiment.intervals.replicates > 0),
               work);
}

void run_guarded(const std::set<std::string>& paths, const std::function<void()>& work) {
  run_at_costs(paths, pair_costs(true), work);
}

}  // namespace matchbench
