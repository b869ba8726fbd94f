// What the results say of a matcher, apart from its scores.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "run/matching_templates.hpp"

namespace matchbench::matching {
namespace {

/// The least of `values` that `percent` of them do not exceed.
double nearest_rank(std::vector<double>& values, std::size_t percent) {
  if (values.empty()) return undefined;
  const auto at = values.begin() + static_cast<std::ptrdiff_t>((values.size() * percent + 99) / 100 - 1);
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

Dataset matcher_costs(const std::string& system, const TemplateTable& table,
                      std::vector<double> compare_seconds) {
  std::vector<double> extract_seconds;
  std::vector<double> sizes;
  for (const auto& role : table.all()) {
    for (const Template& made : role) {
      if (made.bytes.data == nullptr) continue;
      extract_seconds.push_back(made.seconds);
      sizes.push_back(static_cast<double>(made.bytes.size));
    }
  }
  return {"matcher_costs",
          {{"system", system}},
          {{"extract_median", {nearest_rank(extract_seconds, 50)}},
           {"extract_p90", {nearest_rank(extract_seconds, 90)}},
           {"compare_median", {nearest_rank(compare_seconds, 50)}},
           {"compare_p90", {nearest_rank(compare_seconds, 90)}},
           {"template_bytes", {nearest_rank(sizes, 50)}}}};
}

/// As metric rows and, if any sample failed, as a table for the report.
void record_enrolment(const std::string& system, const TemplateTable& table,
                      const std::vector<SampleCohort>& cohorts, Results& results) {
  Dataset shown{"enrolment", {{"system", system}}};
  bool any_failed = false;
  for (const auto& cohort : cohorts) {
    const auto add = [&](const std::string& output, const Estimate& estimate) {
      results.metrics.push_back({system, cohort.name, "enrolment", output, estimate});
      shown.numbers[output].push_back(estimate.value);
    };
    double tried = 0;
    double failed = 0;
    for (const auto row : cohort.rows) {
      tried += table.tried(row) ? 1 : 0;
      failed += table.cause(row).empty() ? 0 : 1;
    }
    shown.texts["cohort"].push_back(cohort.name);
    add("samples", {tried});
    add("failed", {failed});
    add("failure_rate", tried > 0 ? Estimate{failed / tried} : Estimate{.note = "no samples"});
    any_failed |= failed > 0;
  }
  if (any_failed) results.datasets.push_back(std::move(shown));
}

void record_failures(const std::string& system, const TemplateTable& table, const FailedPairs& failed,
                     Results& results) {
  const Samples& samples = table.samples();
  Dataset list{"failures", {{"system", system}}};
  auto& causes = list.texts["cause"];
  const auto add = [&](const std::string& sample, const std::string& other, const std::string& cause) {
    list.texts["sample"].push_back(sample);
    list.texts["other"].push_back(other);
    causes.push_back(cause);
  };
  for (std::uint32_t row = 0; row < samples.count; ++row) {
    std::string cause = table.cause(row);
    if (cause.empty()) continue;
    const bool from_file = !table.by_index() && samples.contents.empty();
    if (from_file && cause.find(samples.paths[row]) == std::string::npos) {
      cause = fmt::format("`{}`: {}", samples.paths[row], cause);
    }
    add(samples.ids[row], "", cause);
  }
  const std::size_t unusable = causes.size();
  if (unusable > 0) {
    results.warnings.push_back(fmt::format(
        "`{}` has no usable template for {} of the samples, whose pairs count as failed; first `{}`: {}",
        system, with_commas(unusable), list.texts["sample"].front(), causes.front()));
  }
  for (const auto& [rows, cause] : failed.listed())
    add(samples.ids[rows.row], samples.ids[rows.column], cause);
  if (causes.size() > unusable) {
    results.warnings.push_back(fmt::format(
        "`{}` gave no score for {}{} of the pairs with usable templates; first `{}` against `{}`: {}", system,
        failed.cut_short() ? "more than " : "", with_commas(failed.listed().size()),
        list.texts["sample"][unusable], list.texts["other"][unusable], causes[unusable]));
  }
  if (!causes.empty()) results.datasets.push_back(std::move(list));
}

}  // namespace

void record_matcher(const std::string& system, const TemplateTable& table, const FailedPairs& failed,
                    std::vector<double> compare_seconds, const std::vector<SampleCohort>& cohorts,
                    Results& results) {
  record_enrolment(system, table, cohorts, results);
  results.datasets.push_back(matcher_costs(system, table, std::move(compare_seconds)));
  record_failures(system, table, failed, results);
}

}  // namespace matchbench::matching
