// What the results say of a matcher, apart from its scores.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "matching/templates.hpp"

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

std::vector<TriedSamples> record_matcher(const std::string& system, const TemplateTable& table,
                                         const FailedPairs& failed, std::vector<double> compare_seconds,
                                         const Pairs& pairs, Results& results) {
  results.datasets.push_back(matcher_costs(system, table, std::move(compare_seconds)));
  record_failures(system, table, failed, results);
  std::vector<TriedSamples> roles;
  for (const std::uint32_t role : {MB_ROLE_REFERENCE, MB_ROLE_PROBE}) {
    TriedSamples& tried =
        roles.emplace_back(TriedSamples{table.shared_samples(), role, rows_in_role(pairs, role)});
    for (const auto row : tried.rows) tried.failed.push_back(table.usable({role, row}) == nullptr);
  }
  return roles;
}

}  // namespace matchbench::matching
