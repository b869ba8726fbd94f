#include "comparisons/requirements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "comparisons/operating_points.hpp"
#include "comparisons/searches.hpp"
#include "comparisons/verdict_bounds.hpp"
#include "comparisons/writer.hpp"

namespace matchbench {
namespace {

constexpr const char* no_people_to_bound =
    "there are no subject ids, so no bound can allow for people who repeat; give subjects, or state "
    "`intervals: {independent_pairs: true}` if nobody does";

Verdict verdict_within(const RequirementRow& row, Interval bounds) {
  if (row.at_least ? bounds.low >= row.limit : bounds.high <= row.limit) return Verdict::pass;
  return (row.at_least ? bounds.high < row.limit : bounds.low > row.limit) ? Verdict::fail
                                                                           : Verdict::undecided;
}

/// NaN if no test that could be run would do.
double subjects_to_settle(const RequirementRow& row, const BoundsAt& bounds) {
  constexpr double most = 1e7;
  const auto settles = [&](double subjects) {
    return verdict_within(row, bounds(subjects / row.subjects)) != Verdict::undecided;
  };
  if (!(row.subjects > 0) || !settles(most)) return undefined;
  double few = row.subjects;
  double enough = most;
  while (enough - few > 1) {
    const double middle = std::floor((few + enough) / 2);
    (settles(middle) ? enough : few) = middle;
  }
  return enough;
}

class RequirementJudge {
 public:
  RequirementJudge(const Experiment& experiment, const Evaluation& evaluation, const RequirementSpec& spec,
                   Results& results)
      : experiment_(experiment),
        evaluation_(evaluation),
        figures_(evaluation),
        spec_(spec),
        results_(results) {
    if (const OutputInfo* output = find_output(results, spec.value.metric, spec.value.output))
      output_ = *output;
  }

  void judge_comparison() const {
    const ComparisonSpec& comparison = *find_named(experiment_.comparisons, spec_.comparison);
    const Contrast contrast = contrast_of(comparison, figures_);
    RequirementRow& row = add_row(comparison.systems[0], comparison.cohorts[0].name, contrast.value);
    for (const ContrastTerm& term : contrast_terms(comparison, figures_))
      row.subjects = std::fmin(row.subjects, static_cast<double>(term.figure->subjects));
    if (contrast.uncertainty.shape == Uncertainty::Shape::none) {
      row.note = contrast.why_untested;
    } else if (contrast.people_unknown) {
      row.note = no_people_to_bound;
    } else {
      settle(row, [&](double growth) { return contrast_bounds(contrast, row, growth); });
    }
  }

  void judge_figures() const {
    const std::size_t earlier = results_.requirements.size();
    std::vector<std::string> cohorts{"all"};
    for (const auto& attributes : spec_.cohorts) extend(cohorts, cohorts_of(attributes));
    for (const SystemInfo& system : results_.systems) {
      if (!spec_.systems.empty() && std::ranges::count(spec_.systems, system.name) == 0) continue;
      require_cohorts(system.name);
      if (!evaluation_.systems.contains(system.name))
        add_row(system.name, "all", undefined).note = "the system gave no scores";
      for (const std::string& cohort : cohorts) {
        if (const Figure* figure =
                figures_.find({system.name, cohort, spec_.value.metric, spec_.value.output}))
          judge_figure(*figure, add_row(system.name, cohort, figure->estimate.value));
      }
    }
    if (results_.requirements.size() > earlier) return;
    throw InputError(fmt::format("no system has `{}` on all pairs", spec_.value.text()), spec_.value.where,
                     "for a figure across cohorts, name their attribute under the requirement's `cohorts`");
  }

 private:
  /// The grouping's own name, under which figures across it stand, and its cohorts.
  std::vector<std::string> cohorts_of(const std::vector<AttributeName>& attributes) const {
    const auto grouping = std::ranges::find_if(results_.groupings, [&](const GroupingInfo& one) {
      return std::ranges::equal(attributes, CohortKey::parse(one.name).attributes(), {},
                                &AttributeName::name);
    });
    if (grouping == results_.groupings.end()) return {};
    std::vector<std::string> names = grouping->cohorts;
    names.push_back(grouping->name);
    return names;
  }

  /// A requirement must not pass on `all` alone where it asks for cohorts that the system does not have.
  void require_cohorts(const std::string& system) const {
    const auto has_figure = [&](const std::string& cohort) {
      return figures_.find({system, cohort, spec_.value.metric, spec_.value.output}) != nullptr;
    };
    for (const auto& attributes : spec_.cohorts) {
      if (!has_figure("all") || std::ranges::any_of(cohorts_of(attributes), has_figure)) continue;
      throw InputError(fmt::format("`{}` has no `{}` in any cohort by `{}`", system, spec_.value.text(),
                                   attributes[0].name),
                       attributes[0].where, "name the `systems` that have these cohorts");
    }
  }

  RequirementRow& add_row(const std::string& system, const std::string& cohort, double value) const {
    return results_.requirements.emplace_back(requirement_row(spec_, system, cohort, value));
  }

  void judge_figure(const Figure& figure, RequirementRow& row) const {
    const Estimate& estimate = figure.estimate;
    row.errors = errors_behind(figure, output_);
    if (!std::isnan(row.errors)) row.trials = static_cast<double>(figure.trials);
    if (std::isnan(estimate.value)) {
      row.note = estimate.note;
    } else if (output_.type == MB_OUTPUT_COUNT) {
      settle(row, [&](double /*growth*/) { return Interval{estimate.value, estimate.value}; });
    } else if (std::isnan(estimate.low)) {
      row.note = results_.replicates == 0 ? "a bound needs intervals, which were turned off"
                                          : "the figure has no interval";
    } else if (figure.people_unknown) {
      row.note = no_people_to_bound;
    } else if (figure.uncertainty.shape == Uncertainty::Shape::none) {
      judge_by_interval(estimate, row);
    } else {
      row.subjects = static_cast<double>(figure.subjects);
      row.exact = figure.uncertainty.support.independent;
      settle(row, [&](double growth) { return figure_bounds(figure, output_, row, growth); });
      if (row.verdict == Verdict::undecided) explain_threshold(figure, row);
    }
  }

  static void explain_threshold(const Figure& figure, RequirementRow& row) {
    if (figure.estimate.sided != Sided::both) {
      row.more_subjects = undefined;
      row.note = "the threshold allows no false match, so the true rate may be any amount worse; " +
                 figure.estimate.note;
    } else if (figure.target && !shows_target(figure, row, 1)) {
      row.note = fmt::format(
          "it takes {} pairs of subjects to show an FMR of {}, and the threshold was set on {}; {}",
          with_commas(static_cast<std::uint64_t>(pairs_to_show(*figure.target, row))), figure.target->fmr,
          with_commas(static_cast<std::uint64_t>(figure.target->subject_pairs)), row.note);
    }
  }

  /// For a gap across cohorts, whose interval exists at the experiment's level only.
  void judge_by_interval(const Estimate& estimate, RequirementRow& row) const {
    if (two_sided_level(row) > results_.level + 1e-12) {
      row.note = fmt::format("this confidence needs `intervals: {{level: {:g}}}`", two_sided_level(row));
      return;
    }
    settle(row, [&](double /*growth*/) { return Interval{estimate.low, estimate.high}; });
  }

  const Experiment& experiment_;
  const Evaluation& evaluation_;
  FigureFinder figures_;
  const RequirementSpec& spec_;
  Results& results_;
  OutputInfo output_{.type = MB_OUTPUT_COUNT};  ///< As it stands, for the host's own counts.
};

}  // namespace

RequirementRow requirement_row(const RequirementSpec& spec, const std::string& system,
                               const std::string& cohort, double value) {
  return {.requirement = spec.name,
          .system = system,
          .cohort = cohort,
          .metric = spec.value.metric,
          .output = spec.value.output,
          .comparison = spec.comparison,
          .value = value,
          .limit = spec.limit,
          .at_least = spec.at_least,
          .confidence = spec.confidence};
}

void settle(RequirementRow& row, const BoundsAt& bounds) {
  const Interval now = bounds(1);
  row.bound = row.at_least ? now.low : now.high;
  row.opposite_bound = row.at_least ? now.high : now.low;
  row.verdict = verdict_within(row, now);
  if (row.verdict != Verdict::undecided) return;
  const double needed = subjects_to_settle(row, bounds);
  if (std::isnan(needed)) {
    row.note = row.subjects > 0 ? "the figure is too near the limit for more subjects to settle it"
                                : "the limit lies between the two bounds";
    return;
  }
  row.more_subjects = needed - row.subjects;
  row.note =
      fmt::format("if the figure holds, about {} more {} would make it a {}",
                  with_commas(static_cast<std::uint64_t>(row.more_subjects)),
                  row.more_subjects == 1 ? "subject" : "subjects",
                  verdict_within(row, bounds(needed / row.subjects)) == Verdict::pass ? "pass" : "fail");
}

void judge_requirements(const Experiment& experiment, const Evaluation& evaluation, Results& results) {
  for (const RequirementSpec& spec : experiment.requirements) {
    if (!spec.design.empty()) continue;
    const RequirementJudge judge(experiment, evaluation, spec, results);
    spec.comparison.empty() ? judge.judge_figures() : judge.judge_comparison();
  }
}

}  // namespace matchbench
