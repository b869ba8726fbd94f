// What the results say of a matcher, apart from its scores.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "matching/templates.hpp"
#include "stats/intervals.hpp"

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
      if (!made.made()) continue;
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

/// One subject's samples in one cohort.
struct EnrolmentTally {
  double tried = 0, failed = 0;
};

/// One person's samples tend to fail together, so the variance is that between subjects.
Estimate enrolment_failure_rate(std::span<const EnrolmentTally> subjects, EnrolmentTally all,
                                const Results& results) {
  if (all.tried == 0) return {.note = "no samples"};
  const double rate = all.failed / all.tried;
  if (results.replicates == 0) return {rate};
  double squares = 0;
  for (const auto& [tried, failed] : subjects) squares += (failed - rate * tried) * (failed - rate * tried);
  const auto count = static_cast<double>(subjects.size());
  const double variance = count / (count - 1) * squares / (all.tried * all.tried);
  const Interval interval = proportion_interval(rate, variance, {all.tried, count, count}, results.level);
  return {rate, interval.low, interval.high};
}

/// Without subjects, each sample stands for one.
std::vector<EnrolmentTally> tally_enrolment(const TemplateTable& table, std::vector<std::uint32_t> rows) {
  const Labels& subjects = table.samples().subjects;
  const auto subject_of = [&](std::uint32_t row) { return subjects.empty() ? row : subjects.codes[row]; };
  std::erase_if(rows, [&](std::uint32_t row) { return !table.tried(row); });
  std::ranges::sort(rows, {}, subject_of);
  std::vector<EnrolmentTally> tallies;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i == 0 || subject_of(rows[i]) != subject_of(rows[i - 1])) tallies.emplace_back();
    tallies.back().tried += 1;
    tallies.back().failed += table.cause(rows[i]).empty() ? 0 : 1;
  }
  return tallies;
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
    const auto subjects = tally_enrolment(table, cohort.rows);
    EnrolmentTally all;
    for (const auto& [tried, failed] : subjects) all = {all.tried + tried, all.failed + failed};
    const Estimate rate = enrolment_failure_rate(subjects, all, results);
    shown.texts["cohort"].push_back(cohort.name);
    add("samples", {all.tried});
    add("failed", {all.failed});
    add("failure_rate", rate);
    shown.numbers["failure_rate_low"].push_back(rate.low);
    shown.numbers["failure_rate_high"].push_back(rate.high);
    any_failed |= all.failed > 0;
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
