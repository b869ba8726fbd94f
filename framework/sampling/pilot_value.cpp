// A metric does not declare whether a rate counts errors or successes, so it is shown one mated trial that
// is perfect and one that is hopeless.
#include "sampling/pilot_value.hpp"

#include <fmt/core.h>

#include <array>
#include <limits>

namespace matchbench::survey {
namespace {

constexpr double best_score = std::numeric_limits<double>::max();

/// The metric's `output` for one mated trial, beside a non-mated one that is never accepted.
double rate_of_one_trial(const Metric& metric, std::size_t output, bool accepted, std::uint32_t rank) {
  const double score = accepted ? best_score : -best_score;
  mb_step step{.threshold = score, .mated = 1, .non_mated_tied = accepted ? 0U : 1U};
  const mb_roc roc{.size = sizeof(mb_roc),
                   .mated = 1,
                   .non_mated = 1,
                   .context = &step,
                   .threshold_for = [](void* /*context*/, mb_rate /*fmr*/) { return 0.0; },
                   .at =
                       [](void* context, double /*threshold*/) {
                         return mb_errors{0, static_cast<mb_step*>(context)->non_mated_tied};
                       },
                   .steps = [](void* context, std::size_t* count) -> const mb_step* {
                     *count = 1;
                     return static_cast<mb_step*>(context);
                   }};
  const std::array searches{mb_search{score, undefined, rank, 1},
                            mb_search{undefined, -best_score, MB_RANK_NO_MATE, 1}};
  const mb_excerpt excerpt{sizeof(mb_excerpt)};
  const mb_evidence evidence{.size = sizeof(mb_evidence),
                             .roc = &roc,
                             .threshold_source = &roc,
                             .sign = 1,
                             .searches = {searches.data(), searches.size()},
                             .threshold_searches = {searches.data(), searches.size()},
                             .excerpt = &excerpt};
  std::vector<mb_figure> figures(metric.outputs().size());
  metric.evaluate(evidence, figures);
  return figures[output].value;
}

PilotValue examined_value(const PilotSpec& spec, const Metric& metric, std::size_t output) {
  PilotValue value{metric.info(), metric.info().outputs[output]};
  if (value.output.type == MB_OUTPUT_OF_NON_MATED) {
    if (spec.site || spec.label_errors || !spec.candidates.empty()) {
      throw InputError("an FMR is not a rate of single subjects", spec.where,
                       "for `candidates`, `site` or `label_errors`, make `value` an FNMR or a rank rate");
    }
    return value;
  }
  const double perfect = rate_of_one_trial(metric, output, true, 1);
  const double hopeless = rate_of_one_trial(metric, output, false, MB_RANK_MISSED);
  if (perfect + hopeless != 1 || perfect * hopeless != 0) {
    throw InputError(fmt::format("`{}.{}` counts neither errors nor successes", spec.metric, spec.output),
                     spec.where, "make `value` an FNMR or a rank rate");
  }
  value.counts_errors = perfect == 0;
  value.reads_rank = rate_of_one_trial(metric, output, true, MB_RANK_MISSED) != perfect;
  return value;
}

}  // namespace

PilotValue pilot_value(const PilotSpec& spec, const std::deque<Metric>& metrics) {
  std::vector<std::string> known;
  for (const Metric& metric : metrics) {
    if (!metric.applies_to(spec.system) || metric.wants(MB_NEEDS_SIBLINGS)) continue;
    for (std::size_t i = 0; i < metric.outputs().size(); ++i) {
      const mb_output& output = metric.outputs()[i];
      if (output.type != MB_OUTPUT_OF_MATED && output.type != MB_OUTPUT_OF_MATED_SEARCHES &&
          output.type != MB_OUTPUT_OF_NON_MATED)
        continue;
      if (metric.spec().name == spec.metric && output.name == spec.output)
        return examined_value(spec, metric, i);
      known.push_back(metric.spec().name + '.' + output.name);
    }
  }
  const std::string typed = spec.metric + '.' + spec.output;
  throw InputError(
      fmt::format("`{}` is not a rate of the mated pairs, non-mated pairs or mated searches of `{}`", typed,
                  spec.system),
      spec.where, suggestion(typed, known));
}

}  // namespace matchbench::survey
