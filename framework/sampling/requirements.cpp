#include "sampling/requirements.hpp"

#include <fmt/core.h>

#include <cmath>

#include "comparisons/requirements.hpp"

namespace matchbench::sampling {
namespace {

void judge_estimate(const SurveyEstimate& found, RequirementRow& row) {
  const double level = 2 * row.confidence - 1;
  const Estimate now = found.at_level(level);
  if (std::isnan(now.low) && !found.is_census()) {
    row.note = now.note;
    return;
  }
  settle(row, [&](double growth) -> Interval {
    if (found.is_census()) return {row.value, row.value};
    const SurveyEstimate larger = found.grown(growth);
    const Estimate plain = larger.at_level(level);
    const Interval cautious = larger.cautious(level, row.at_least ? -1 : 1);
    return {row.at_least ? cautious.low : plain.low, row.at_least ? plain.high : cautious.high};
  });
}

}  // namespace

void judge_estimates(const RequirementSpec& spec, const GroupEstimates& estimates, bool is_rate,
                     Results& results) {
  if (is_rate && (spec.at_least ? spec.limit <= 0 || spec.limit > 1 : spec.limit < 0 || spec.limit >= 1)) {
    throw InputError(fmt::format("the outcomes of `{}` are 0 or 1, so a limit of {} tests nothing",
                                 spec.design, spec.limit),
                     spec.where, "write a rate as a fraction: 0.03 for 3%");
  }
  for (const auto& [group, found] : estimates) {
    RequirementRow& row = results.requirements.emplace_back(RequirementRow{.requirement = spec.name,
                                                                           .cohort = group,
                                                                           .metric = spec.design,
                                                                           .output = "estimate",
                                                                           .value = found.value(),
                                                                           .limit = spec.limit,
                                                                           .at_least = spec.at_least,
                                                                           .confidence = spec.confidence,
                                                                           .exact = found.is_binomial(),
                                                                           .subjects = found.subjects()});
    if (is_rate) {
      row.trials = found.rows();
      row.errors = spec.at_least ? found.rows() - found.sum() : found.sum();
    }
    judge_estimate(found, row);
  }
}

}  // namespace matchbench::sampling
