#include "comparisons/check.hpp"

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

void check_default_metric(const ComparedValue& value, const Schedule& schedule) {
  std::vector<std::string> known;
  for (const Metric& metric : schedule.metrics) {
    for (const mb_output& output : metric.outputs()) known.push_back(metric.spec().name + '.' + output.name);
  }
  if (value.metric != "counts" && std::ranges::count(known, value.text()) == 0) {
    throw InputError(fmt::format("the default metrics give no `{}`", value.text()), value.where,
                     suggestion(value.text(), known));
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
}

}  // namespace matchbench
