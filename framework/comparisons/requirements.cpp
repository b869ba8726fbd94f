#include "comparisons/requirements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "comparisons/searches.hpp"
#include "comparisons/writer.hpp"
#include "matchbench/errors.hpp"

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

/// The level of the two-sided interval whose ends are one-sided bounds at the row's confidence.
double two_sided_level(const RequirementRow& row) { return 2 * row.confidence - 1; }

/// With more subjects, their pairs grow faster than they do, unless the list is sparse.
bool most_meet(double subject_pairs, double subjects) { return 8 * subject_pairs >= subjects * subjects; }

Uncertainty grown(Uncertainty uncertainty, double growth, const FalseMatchSpread* spread = nullptr) {
  Support& support = uncertainty.support;
  const bool all_meet =
      spread != nullptr && !support.independent && most_meet(support.fallback, support.subjects);
  const double pair_growth = all_meet ? growth * growth : growth;
  const double of_pairs =
      all_meet && spread->by_pair > 0 ? std::min(1.0, 3 * spread->by_pair / uncertainty.variance) : 0;
  uncertainty.variance *= of_pairs / pair_growth + (1 - of_pairs) / growth;
  support.most *= pair_growth;
  support.fallback *= pair_growth;
  support.subjects *= growth;
  uncertainty.unseen = {uncertainty.unseen.low / std::sqrt(growth),
                        uncertainty.unseen.high / std::sqrt(growth)};
  return uncertainty;
}

/// The rule of three: with fewer pairs of subjects, no threshold can be shown to meet the target FMR, even if
/// none of them matches. Look-alikes that the test lacks may then put the true threshold anywhere.
double pairs_to_show(const TargetFmr& target, const RequirementRow& row) {
  return std::ceil(std::log1p(-row.confidence) / std::log1p(-target.fmr));
}

bool shows_target(const Figure& figure, const RequirementRow& row, double growth) {
  if (!figure.target) return true;
  const TargetFmr& target = *figure.target;
  const double pair_growth = most_meet(target.subject_pairs, target.subjects) ? growth * growth : growth;
  return target.subject_pairs * pair_growth >= pairs_to_show(target, row);
}

/// How much worse one more difficult subject makes a proportion. For an FMR, it is one more like the worst.
double shift_of_proportion(double value, const Uncertainty& uncertainty, bool of_trials,
                           const FalseMatchSpread* spread, double growth) {
  const Support& support = uncertainty.support;
  // Clopper and Pearson's bound already allows for one more event, where there are events to count.
  const double event = of_trials ? 1 / effective_count(value, uncertainty.variance, support) : 0;
  if (spread != nullptr)
    return std::max(mb::least_difficult_share / support.fallback - event, spread->worst_subject / growth);
  return std::max(0.0, mb::difficult_share(value) / support.subjects - event);
}

/// The same for a figure that counts no errors, for which such a subject is three standard deviations out.
double shift_of_number(double value, const Uncertainty& uncertainty) {
  const double scale = uncertainty.shape == Uncertainty::Shape::log_normal ? value : 1;
  return 3 * scale * std::sqrt(uncertainty.variance / uncertainty.support.subjects);
}

/// The bound that must meet the limit is that of a test with one more difficult subject.
Interval figure_bounds(const Figure& figure, const OutputInfo& output, const RequirementRow& row,
                       double growth) {
  const auto* spread = std::get_if<FalseMatchSpread>(&figure.spread);
  Uncertainty uncertainty = grown(figure.uncertainty, growth, spread);
  const Support& support = uncertainty.support;
  Interval bounds = interval_of(row.value, uncertainty, two_sided_level(row), Allowance::full);
  const bool proportion = uncertainty.shape == Uncertainty::Shape::proportion;
  const bool of_trials = !std::isnan(row.errors) || support.independent;
  // Searches share their gallery, so not even one a subject gives a plain count.
  const bool counted = of_trials && output.type < MB_OUTPUT_OF_MATED_SEARCHES;
  double shift = counted ? 0 : shift_of_number(row.value, uncertainty);
  if (proportion && !support.independent)
    shift = std::max(shift, shift_of_proportion(row.value, uncertainty, of_trials, spread, growth));
  if (shift > 0) {
    const double worse = std::clamp(row.value + (row.at_least ? -shift : shift), uncertainty.range.low,
                                    uncertainty.range.high);
    if (proportion) {
      uncertainty.variance = worse * (1 - worse) / effective_count(row.value, uncertainty.variance, support) *
                             (1 - 1 / support.subjects);
    }
    const Interval cautious = interval_of(worse, uncertainty, two_sided_level(row), Allowance::full);
    (row.at_least ? bounds.low : bounds.high) = row.at_least ? cautious.low : cautious.high;
  }
  if (figure.estimate.sided == Sided::both && shows_target(figure, row, growth)) return bounds;
  if (output.role == OutputRole::error_rate) bounds.high = uncertainty.range.high;
  if (output.role == OutputRole::success_rate) bounds.low = uncertainty.range.low;
  return bounds;
}

/// A difference of rates may rest on a handful of subjects whom one side always fails and the other never.
/// The terms in `event` make its bounds those of a Poisson count where that is so, and vanish where they are
/// many.
Interval contrast_bounds(const Contrast& contrast, const RequirementRow& row, double growth) {
  Uncertainty uncertainty = grown(contrast.uncertainty, growth);
  const Support& support = uncertainty.support;
  const double event = support.most > 0 ? 1 / std::min(support.most, support.fallback) : 0;
  const double shift = event * (2 + std::pow(normal_quantile(two_sided_level(row)), 2)) / 3;
  uncertainty.variance += event * event;
  return {interval_of(row.value - shift, uncertainty, two_sided_level(row)).low,
          interval_of(row.value + shift, uncertainty, two_sided_level(row)).high};
}

class Judge {
 public:
  Judge(const Experiment& experiment, const Evaluation& evaluation, const RequirementSpec& spec,
        Results& results)
      : experiment_(experiment),
        evaluation_(evaluation),
        figures_(evaluation),
        spec_(spec),
        results_(results) {
    const auto metric = std::ranges::find(results.metric_infos, spec.value.metric, &MetricInfo::name);
    if (metric != results.metric_infos.end())
      output_ = *std::ranges::find(metric->outputs, spec.value.output, &OutputInfo::name);
  }

  void judge_comparison() const {
    const ComparisonSpec& comparison =
        *std::ranges::find(experiment_.comparisons, spec_.comparison, &ComparisonSpec::name);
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
    for (const auto& attributes : spec_.cohorts)
      std::ranges::move(cohorts_of(attributes), std::back_inserter(cohorts));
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
    return results_.requirements.emplace_back(RequirementRow{.requirement = spec_.name,
                                                             .system = system,
                                                             .cohort = cohort,
                                                             .metric = spec_.value.metric,
                                                             .output = spec_.value.output,
                                                             .comparison = spec_.comparison,
                                                             .value = value,
                                                             .limit = spec_.limit,
                                                             .at_least = spec_.at_least,
                                                             .confidence = spec_.confidence});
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
    const Judge judge(experiment, evaluation, spec, results);
    spec.comparison.empty() ? judge.judge_figures() : judge.judge_comparison();
  }
}

}  // namespace matchbench
