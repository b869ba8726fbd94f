#include "sampling/requirements.hpp"

#include <fmt/core.h>

#include <cmath>

#include "comparisons/check.hpp"
#include "comparisons/requirements.hpp"
#include "comparisons/verdict_bounds.hpp"

namespace matchbench::sampling {
namespace {

void judge_estimate(const SurveyEstimate& found, RequirementRow& row) {
  const double level = two_sided_level(row);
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
  if (is_rate) require_limit_within(spec, 0, 1, fmt::format("the outcomes of `{}` are 0 or 1", spec.design));
  for (const auto& [group, found] : estimates) {
    RequirementRow& row = results.requirements.emplace_back(requirement_row(spec, "", group, found.value()));
    row.exact = found.is_binomial();
    row.subjects = found.subjects();
    if (is_rate) {
      row.trials = found.rows();
      row.errors = spec.at_least ? found.rows() - found.sum() : found.sum();
    }
    judge_estimate(found, row);
  }
}

}  // namespace matchbench::sampling
