#include "sampling/pilot/pilot.hpp"

#include <fmt/core.h>

namespace matchbench::sampling {
namespace {

void check_pilot_output(const PilotSpec& spec, const OutputInfo& output) {
  if (output.type == MB_OUTPUT_OF_NON_MATED) {
    if (!spec.site && !spec.label_errors && spec.candidates.empty()) return;
    throw InputError("an FMR is not a rate of single subjects", spec.where,
                     "for `candidates`, `site` or `label_errors`, make `value` an FNMR or a rank rate");
  }
  if (output.role == OutputRole::error_rate || output.role == OutputRole::success_rate) return;
  throw InputError(fmt::format("`{}.{}` counts neither errors nor successes", spec.metric, spec.output),
                   spec.where, "make `value` an FNMR or a rank rate");
}

}  // namespace

PilotValue pilot_value(const PilotSpec& spec, const std::deque<Metric>& metrics) {
  std::vector<std::string> known;
  for (const Metric& metric : metrics) {
    if (!metric.applies_to(spec.system) || metric.wants(MB_NEEDS_SIBLINGS)) continue;
    const MetricInfo info = metric.info();
    for (const OutputInfo& output : info.outputs) {
      if (output.type != MB_OUTPUT_OF_MATED && output.type != MB_OUTPUT_OF_MATED_SEARCHES &&
          output.type != MB_OUTPUT_OF_NON_MATED)
        continue;
      if (info.name == spec.metric && output.name == spec.output) {
        check_pilot_output(spec, output);
        return {info, output};
      }
      known.push_back(info.name + '.' + output.name);
    }
  }
  const std::string typed = spec.metric + '.' + spec.output;
  throw InputError(
      fmt::format("`{}` is not a rate of the mated pairs, non-mated pairs or mated searches of `{}`", typed,
                  spec.system),
      spec.where, suggestion(typed, known));
}

}  // namespace matchbench::sampling
