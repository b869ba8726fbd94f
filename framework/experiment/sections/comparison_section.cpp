// `comparisons`.
#include <fmt/core.h>

#include <algorithm>

#include "base/lists.hpp"
#include "base/results/cohort_key.hpp"
#include "base/text.hpp"
#include "experiment/sections/sections.hpp"

namespace matchbench {
namespace {

std::vector<ComparedCohort> read_compared_cohorts(const Node& node) {
  std::vector<ComparedCohort> cohorts;
  for (const auto& [name, where] : read_attributes(node)) {
    if (name != "all" && CohortKey::parse(name).terms.empty()) {
      throw InputError(fmt::format("`{}` is not the name of a cohort", name), where,
                       "write `all`, `race=asian` or `race=asian&sex=f`");
    }
    cohorts.push_back({name, where});
  }
  return cohorts;
}

void read_origins(const Node& node, const Experiment& experiment, ComparisonSpec& spec) {
  if (node.items.size() != 2) throw InputError("`origins` must hold two lists of systems", node.key_where());
  spec.systems = read_system_names(node.items[0], experiment);
  spec.first_group = spec.systems.size();
  spec.origins = {node.items[0].key, node.items[1].key};
  read_system_names(node.items[1], experiment);
  for (const Node& system : node.items[1].list()) {
    if (std::ranges::count(spec.systems, system.text) != 0) {
      throw InputError(fmt::format("`{}` has both origins", system.text), system.where());
    }
    spec.systems.push_back(system.text);
  }
}

void require_measured_systems(const ComparisonSpec& spec, const Experiment& experiment) {
  for (const SystemSpec& system : experiment.systems) {
    if (std::ranges::count(spec.systems, system.name) == 0) continue;
    if (spec.kind == ComparisonKind::anova && !system.is_ratings()) {
      throw InputError(fmt::format("an ANOVA is over raters, and `{}` holds no ratings", system.name),
                       spec.value.where, "compare algorithms with `interaction`");
    }
    require_measured(system.is_ratings() ? spec.rater_value : spec.value, system.name, experiment);
  }
}

void read_adjustment(const Node& node, ComparisonSpec& spec) {
  spec.adjust_for = read_attributes(node);
  const CohortKey first = CohortKey::parse(spec.cohorts.front().name);
  if (spec.cohorts.size() != 2 || first.terms.empty() ||
      first.attributes() != CohortKey::parse(spec.cohorts.back().name).attributes()) {
    throw InputError("`adjust_for` is for a difference between two `cohorts` of one grouping",
                     node.key_where());
  }
  for (const auto& [name, where] : spec.adjust_for) {
    if (first.has(name))
      throw InputError(fmt::format("`{}` is what tells the two cohorts apart", name), where);
  }
}

ComparisonSpec read_comparison(const Node& node, const Experiment& experiment) {
  const auto* key = std::ranges::find_if(comparison_kind_names,
                                         [&](const char* name) { return static_cast<bool>(node[name]); });
  ComparisonSpec spec{node.key, static_cast<ComparisonKind>(key - comparison_kind_names.begin()),
                      read_compared_value(node[*key], experiment)};
  spec.rater_value = node["for_raters"] ? read_compared_value(node["for_raters"], experiment) : spec.value;
  spec.systems = read_system_names(node[node["system"] ? "system" : "systems"], experiment);
  spec.cohorts = read_compared_cohorts(node[node["cohort"] ? "cohort" : "cohorts"]);
  if (node["origins"]) read_origins(node["origins"], experiment, spec);
  spec.between = read_attribute(node["between"]);
  spec.within = read_attribute(node[node["across"] ? "across" : "within"]);
  if (node["between"] && spec.within.name == spec.between.name)
    throw InputError("this is also `between`", spec.within.where);
  if (spec.kind == ComparisonKind::difference) {
    const bool of_systems = node["systems"] && !node["system"] && !node["cohorts"];
    const bool of_cohorts = node["cohorts"] && node["system"] && !node["systems"] && !node["cohort"];
    if (!of_systems && !of_cohorts) {
      throw InputError(
          "a difference is between two `systems` in one `cohort`, or two `cohorts` of one `system`",
          node.key_where(), "for two of each, use `interaction`");
    }
    if (spec.cohorts.empty()) spec.cohorts.push_back({"all", node.key_where()});
    if (node["adjust_for"]) read_adjustment(node["adjust_for"], spec);
  }
  require_measured_systems(spec, experiment);
  return spec;
}

}  // namespace

ComparedValue read_value_name(const Node& node) {
  const std::size_t dot = node.text.rfind('.');
  if (dot == std::string::npos) {
    throw InputError(
        fmt::format("`{}` names no output", node.text), node.where(),
        "write a metric's name, a dot and one of its outputs, as in `eer.eer` or `fnmr_at_1e-3.fnmr`");
  }
  return {node.text.substr(0, dot), node.text.substr(dot + 1), node.where()};
}

const MetricSpec& named_metric(const ComparedValue& value, const std::vector<MetricSpec>& metrics) {
  if (const MetricSpec* metric = find_named(metrics, value.metric)) return *metric;
  // No near name is offered, which might be that of another FMR.
  throw InputError(fmt::format("`{}` is not one of the metrics", value.metric), value.where,
                   fmt::format("choose from `{}`", join(names_of(metrics), "`, `")));
}

void require_output(const ComparedValue& value, std::span<const mb_output> outputs) {
  if (find_named(outputs, value.output) != nullptr) return;
  throw InputError(fmt::format("the metric `{}` has no output `{}`", value.metric, value.output), value.where,
                   suggestion(value.output, names_of(outputs)));
}

ComparedValue read_compared_value(const Node& node, const Experiment& experiment) {
  ComparedValue value = read_value_name(node);
  if (is_failure_metric(value.metric) && value.output != "failure_rate" && value.output != "failed") {
    throw InputError(fmt::format("`{}` has no output `{}` to judge", value.metric, value.output), value.where,
                     "choose from `failure_rate`, `failed`");
  }
  if (!experiment.metrics || is_counts(value.metric) || is_failure_metric(value.metric)) return value;
  const Instance instance(named_metric(value, *experiment.metrics).use, experiment.seed);
  mb_needs needs{.size = sizeof needs};
  instance.calls<mb_metric>().needs(instance.self(), &needs);
  require_output(value, {needs.outputs, needs.output_count});
  return value;
}

void require_measured(const ComparedValue& value, const std::string& system, const Experiment& experiment) {
  const MetricSpec* metric = experiment.metrics ? find_named(*experiment.metrics, value.metric) : nullptr;
  if (metric == nullptr || metric->is_for(system)) return;
  throw InputError(fmt::format("`{}` is not measured for `{}`", value.metric, system), value.where,
                   "add the system to that metric's `systems`");
}

Shape comparisons_shape() {
  using namespace shape;
  const auto kind = [](const char* name, const std::string& summary, const char* method) {
    return Key{name, text(), summary + ", in a value such as `auc.auc`\n" + method, required};
  };
  const Shape two = list(text(), 2, 2);
  const Key cohorts{"cohorts", two, "Two cohorts, such as `race=asian`", required};
  return named(
      one_of(
          {record({kind("difference", "One system or cohort minus another",
                        "The first is taken minus the second. The outputs are `difference`, `standard_error` "
                        "and the two-sided `p`. All figures share their replicates, so the test is paired. "
                        "It is Student's, for the fewest effective subjects or raters behind either figure."),
                   {"systems", two, "Two systems"},
                   {"cohort", text(), "Where they are compared; `all` by default"},
                   {"cohorts", two, "In place of those: two cohorts, such as `race=asian`"},
                   {"system", text(), "The system whose cohorts are compared"},
                   {"adjust_for", list(text(), 1, 4),
                    "Attributes to hold equal between the two cohorts\n"
                    "Both cohorts are split into strata by these, and each one's strata are weighed to the "
                    "two cohorts' pooled mix of trials. The test is then of the `adjusted` figures, and "
                    "`unadjusted` is the difference as it was. A stratum that only one cohort has is left "
                    "out, and so is a non-mated pair whose sides differ in the attribute; `share_covered` is "
                    "the share that remains. A stratum needs two subjects in each cohort, so put ages in "
                    "`bands`."}}),
           record({kind("interaction", "The difference of two systems' differences",
                        "Each cohort has a term, the first system minus the second. The term `interaction` "
                        "is that on the first cohort minus that on the second. `crossover` is 1 only if the "
                        "two have opposite signs and both are significant after Holm's correction."),
                   {"systems", two, "Two systems", required},
                   cohorts}),
           record({kind("permutation", "Whether the gap between two cohorts depends on a system's origin",
                        "The test takes each system's figure on the first cohort minus the second, and "
                        "compares the two origins' means. `as_extreme` counts the `relabelings` of the "
                        "systems that give a difference as large in either direction. It lists all of them "
                        "up to 50 million, and beyond that draws a seeded million. With three systems of "
                        "each origin, p cannot be below 0.1."),
                   {"origins", named(list(text()), 2), "Two named lists of systems", required},
                   cohorts}),
           record({kind("anova", "A mixed analysis of variance over raters",
                        "The terms are `between`, `within`, `interaction` and each group of raters, whose "
                        "term is the test of `within` on that group alone. The outputs are `f`, `df1`, "
                        "`df2`, `p` and `partial_eta_squared`, from Type III sums of squares. The test "
                        "generalises over raters and takes the pairs as fixed. A rater who has no group, or "
                        "whose figure is undefined in some cohort, is left out with a warning.\n"
                        "With two cohorts, the groups and the interaction also have a `difference`, and "
                        "`welch_f`, `welch_df2` and `welch_p` check the interaction without assuming equal "
                        "variances. With more, degrees of freedom carry the Greenhouse-Geisser correction."),
                   {"system", text(), "The ratings", required},
                   {"between", text(), "An attribute of raters, such as `rater_race`", required},
                   {"within", text(), "An attribute of pairs, such as `race`", required}}),
           record({kind("stability", "How far each system moves across cohorts",
                        "`range` is a system's highest figure minus its lowest. Its interval and p have "
                        "Bonferroni's correction for all pairs of cohorts. Ratings are pooled over raters."),
                   {"systems", list(text()), "Algorithms and ratings", required},
                   {"across", text(), "The attribute that makes the cohorts", required},
                   {"between", text(), "An attribute that splits raters into groups"},
                   {"for_raters", text(), "Another value to read for ratings, such as `a_prime.a_prime`"}})}),
      1000);
}

std::vector<ComparisonSpec> read_comparisons(const Node& node, const Experiment& experiment) {
  std::vector<ComparisonSpec> comparisons;
  for (const Node& item : node.items) comparisons.push_back(read_comparison(item, experiment));
  return comparisons;
}

}  // namespace matchbench
