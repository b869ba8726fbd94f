#include "comparisons/compared.hpp"

#include <algorithm>

#include "base/lists.hpp"

namespace matchbench {
namespace {

ComparedValue recorded_value(const std::string& text) {
  return {text.substr(0, text.rfind('.')), text.substr(text.rfind('.') + 1)};
}

ComparisonSpec recorded_comparison(const Dataset& compared) {
  const auto* kind = std::ranges::find(comparison_kind_names, property(compared.keys, "kind"));
  ComparisonSpec spec{.name = property(compared.keys, "comparison"),
                      .value = recorded_value(property(compared.keys, "value")),
                      .origins = {text_at(compared, "origins", 0), text_at(compared, "origins", 1)}};
  if (kind != comparison_kind_names.end())
    spec.kind = static_cast<ComparisonKind>(kind - comparison_kind_names.begin());
  spec.rater_value =
      compared.keys.contains("rater_value") ? recorded_value(compared.keys.at("rater_value")) : spec.value;
  for (const std::string& system : text_column(compared, "systems")) spec.systems.push_back(system);
  for (const std::string& cohort : text_column(compared, "cohorts")) spec.cohorts.push_back({cohort});
  for (const std::string& name : text_column(compared, "adjust_for")) spec.adjust_for.push_back({name});
  return spec;
}

}  // namespace

Dataset compared_dataset(const ComparisonSpec& spec) {
  Dataset compared{"compared",
                   {{"comparison", spec.name},
                    {"kind", comparison_kind_names.at(static_cast<std::size_t>(spec.kind))},
                    {"value", spec.value.text()}}};
  if (spec.kind == ComparisonKind::stability) compared.keys["rater_value"] = spec.rater_value.text();
  if (spec.kind == ComparisonKind::permutation)
    compared.texts["origins"] = {spec.origins.begin(), spec.origins.end()};
  if (!spec.adjust_for.empty()) compared.texts["adjust_for"] = names_of(spec.adjust_for);
  if (!spec.cohorts.empty()) compared.texts["cohorts"] = names_of(spec.cohorts);
  compared.texts["systems"] = spec.systems;
  return compared;
}

std::vector<ComparisonSpec> recorded_comparisons(const Results& results) {
  std::vector<ComparisonSpec> specs;
  for (const Dataset& dataset : results.datasets) {
    if (dataset.kind == "compared") specs.push_back(recorded_comparison(dataset));
  }
  return specs;
}

Estimate comparison_estimate(const Results& results, std::string_view comparison, std::string_view term,
                             std::string_view output) {
  const auto row = std::ranges::find_if(results.comparisons, [&](const ComparisonRow& one) {
    return one.comparison == comparison && one.term == term && one.output == output;
  });
  return row == results.comparisons.end() ? Estimate() : row->estimate;
}

}  // namespace matchbench
