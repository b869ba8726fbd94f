#include "comparisons/check.hpp"
#include "base/lists.hpp"
#include "base/text.hpp"
#include "experiment/sections/sections.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace matchbench {
namespace {

void check_compared_cohort(const ComparedCohort& cohort, const std::string& system, const Cohorts& cohorts) {
  std::vector<std::string> known = names_of(cohorts.cohorts());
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

void check_limit(const RequirementSpec& spec, const Schedule& schedule) {
  if (is_failure_metric(spec.value.metric) && spec.value.output == "failure_rate")
    require_limit_within(spec, 0, 1, "a failure rate lies from 0 to 1");
  for (const Metric& metric : schedule.metrics) {
    const auto outputs = metric.outputs();
    const mb_output* output = find_named(outputs, spec.value.output);
    if (metric.spec().name != spec.value.metric || output == nullptr) continue;
    const bool of_figure = spec.comparison.empty();
    const double least = of_figure ? output->min : output->min - output->max;
    const double most = of_figure ? output->max : output->max - output->min;
    require_limit_within(spec, least, most,
                         fmt::format("{}`{}` lies from {} to {}", of_figure ? "" : "a difference in ",
                                     spec.value.text(), least, most));
  }
}

}  // namespace

void require_limit_within(const RequirementSpec& spec, double least, double most, const std::string& range) {
  if (spec.at_least ? spec.limit > least && spec.limit <= most : spec.limit >= least && spec.limit < most)
    return;
  throw InputError(fmt::format("{}, so a limit of {} tests nothing", range, spec.limit), spec.where,
                   "write a rate as a fraction: 0.03 for 3%");
}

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
