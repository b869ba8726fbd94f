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

/// A bound rather than an estimate, because a second refusal wastes more than spare memory does. The costs
/// cover reading, joining and counting a list of which half is mated, with an eighth or more to spare.
double ample_memory(const std::set<std::string>& paths, bool resampled, const Machine& machine,
                    std::uint64_t refused) {
  constexpr double for_counting = 256 << 20U;
  constexpr double for_a_line = 128;
  constexpr double for_a_cell = 12;
  const double for_a_name = 200 + (resampled ? 64.0 * machine.threads : 0);
  double bytes = 0;
  for (const auto& path : paths) {
    const Extent extent = extent_of(path);
    bytes += 1.125 * extent.unpacked + for_a_line * extent.lines + for_a_cell * extent.cells +
             for_a_name * extent.names + 3 * extent.name_bytes;
  }
  return for_counting + std::max(bytes, 2 * static_cast<double>(refused));
}

[[noreturn]] void refuse_budget(double needed, std::uint64_t budget) {
  const double mebibytes = std::ceil(needed / (1U << 20U));
  throw InputError(fmt::format("this experiment needs up to {:.0f} MiB of memory, and the budget is {} MiB",
                               mebibytes, budget >> 20U),
                   {}, fmt::format("pass `--memory {:.0f}MiB`", mebibytes));
}

}  // namespace

void run_guarded(const Experiment& experiment, const std::function<void()>& work) {
  run_guarded(experiment.paths, !experiment.systems.empty() && experiment.intervals.replicates > 0, work);
}

void run_guarded(const std::set<std::string>& paths, bool resampled, const std::function<void()>& work) {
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
      refuse_budget(ample_memory(paths, resampled, context.machine, refused), context.machine.memory);
    if (fault) std::rethrow_exception(fault);
  });
}

}  // namespace matchbench
