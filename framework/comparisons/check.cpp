#include "comparisons/check.hpp"
#include "base/text.hpp"
#include "experiment/sections/sections.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace matchbench {
namespace {

void check_compared_cohort(const ComparedCohort& cohort, const std::string& system, const Cohorts& cohorts) {
  std::vector<std::string> known;
  for (const Cohort& each : cohorts.cohorts()) known.push_back(each.name);
  for (const Division& division : cohorts.divisions()) {
    if (!division.grouping.attributes().empty()) known.push_back(division.grouping.name());
  }
  if (std::ranges::count(known, cohort.name) == 0) {
    throw InputError(fmt::format("`{}` has no pair in `{}`", system, cohort.name), cohort.where,
                     suggestion(cohort.name, known));
  }
}

/// No near name is offered for a metric: that of another FMR would be a much weaker or stricter requirement.
void check_default_metric(const ComparedValue& value, const Schedule& schedule) {
  if (is_counts(value.metric) || is_failure_metric(value.metric)) return;
  std::vector<std::string> names;
  for (const Metric& metric : schedule.metrics) {
    if (names.emplace_back(metric.spec().name) == value.metric)
      return require_output(value, metric.outputs());
  }
  throw InputError(fmt::format("the default metrics give no `{}`", value.text()), value.where,
                   fmt::format("they are `{}`; `fmrs` (`--fmr`) chooses other FMRs", join(names, "`, `")));
}

void check_range(const RequirementSpec& spec, const mb_output& output) {
  const bool of_figure = spec.comparison.empty();
  const double least = of_figure ? output.min : output.min - output.max;
  const double most = of_figure ? output.max : output.max - output.min;
  if (spec.at_least ? spec.limit > least && spec.limit <= most : spec.limit >= least && spec.limit < most)
    return;
  throw InputError(
      fmt::format("{}`{}` lies from {} to {}, so a limit of {} tests nothing",
                  of_figure ? "" : "a difference in ", spec.value.text(), least, most, spec.limit),
      spec.where, "write a rate as a fraction: 0.03 for 3%");
}

/// A limit of 3 on a rate, meant as 3%, would pass whatever the system did.
void check_limit(const RequirementSpec& spec, const Schedule& schedule) {
  if (is_failure_metric(spec.value.metric) && spec.value.output == "failure_rate" && spec.limit >= 1)
    throw InputError("a failure rate lies from 0 to 1", spec.where,
                     "write a rate as a fraction: 0.03 for 3%");
  for (const Metric& metric : schedule.metrics) {
    for (const mb_output& output : metric.outputs()) {
      if (metric.spec().name != spec.value.metric || output.name != spec.value.output) continue;
      check_range(spec, output);
    }
  }
}

}  // namespace

void check_compared_names(const Experiment& experiment, const Schedule& schedule) {
  for (const Group& group : schedule.groups) {
    for (const ComparisonSpec& spec : experiment.comparisons) {
      const auto system = std::ranges::find_first_of(group.systems, spec.systems, {}, &System::name);
      if (system == group.systems.end()) continue;
      for (const ComparedCohort& cohort : spec.cohorts)
        check_compared_cohort(cohort, (*system)->name, *group.cohorts);
      if (experiment.metrics) continue;
      check_default_metric(spec.value, schedule);
      check_default_metric(spec.rater_value, schedule);
    }
  }
  for (const RequirementSpec& spec : experiment.requirements) {
    if (!spec.design.empty()) continue;
    if (!experiment.metrics && !schedule.groups.empty()) check_default_metric(spec.value, schedule);
    check_limit(spec, schedule);
  }
}

}  // namespace matchbench
