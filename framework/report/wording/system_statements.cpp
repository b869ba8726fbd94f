// How accurate the systems are, which leads, where cohorts fare worse, and what limits the figures.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "matchbench/abi.h"
#include "report/wording/clauses.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

constexpr std::size_t most_accuracy_statements = 4;

/// `FNMR at FMR 1%: 7.03% (interval 5.5% to 8.8%; 192 of 2,730) for a, and ... for b.`
Phrase evidence_sentence(const ResultsView& view, Measure measure, const std::vector<Place>& places) {
  std::vector<Phrase> sides;
  for (const auto& [system, cohort] : places) {
    const Estimate* estimate = view.find(system, cohort, measure);
    if (estimate == nullptr) return {};
    std::string support = interval_text(*estimate, measure);
    if (!support.empty()) support.insert(0, "interval ");
    if (const auto counts = counts_text(view, system, cohort, measure); !counts.empty())
      support += (support.empty() ? "" : "; ") + counts;
    sides.emplace_back(fmt::format("{}{} for {}", figure_text(*estimate, measure),
                                   support.empty() ? "" : " (" + support + ")",
                                   cohort == "all" ? view.title("systems", system) : cohort_label(cohort)));
  }
  return phrase("{} is {}", measure_phrase(measure), listed_phrases(sides)).as_sentence();
}

std::vector<Phrase> system_phrases(const ResultsView& view, const std::vector<std::string>& systems) {
  std::vector<Phrase> phrases;
  phrases.reserve(systems.size());
  for (const auto& system : systems) phrases.push_back(system_phrase(view, system));
  return phrases;
}

Phrase reversal_sentence(const ResultsView& view, const Finding& lead) {
  std::vector<std::string> systems;
  std::vector<std::vector<std::string>> settings;
  for (std::size_t i = 0; i < std::min(lead.reversed_at.size(), lead.reversed_by.size()); ++i) {
    const MetricInfo* metric = find_named(view.results().metric_infos, lead.reversed_at[i]);
    if (metric == nullptr) continue;
    const auto place = add_distinct(systems, lead.reversed_by[i]);
    settings.resize(systems.size());
    const auto setting = threshold_label(*metric);
    settings[place].push_back(setting.empty() ? "in " + metric->title : setting);
  }
  std::vector<Phrase> reversals;
  for (std::size_t i = 0; i < systems.size(); ++i)
    reversals.push_back(phrase("{} is ahead {}", system_phrase(view, systems[i]), listed(settings[i])));
  return reversals.empty() ? Phrase()
                           : phrase("The order changes along the curve: {}.", listed_phrases(reversals));
}

/// A lead over all pairs is only as good as their mix of cohorts, if the rival is shown to be ahead in one.
Phrase crossover_sentence(const ResultsView& view, const Finding& lead) {
  for (const Finding& other : view.results().findings) {
    if (other.comparison_kind != ComparisonKind::interaction || !other.crossover ||
        std::minmax(other.first, other.second) != std::minmax(lead.first, lead.second))
      continue;
    return phrase("That depends on the mix of people: {} is ahead on {}.", system_phrase(view, lead.second),
                  cohort_phrase(other.first == lead.second ? other.cohort : other.other_cohort));
  }
  return {};
}

/// What further systems show that have a gap with the same verdict, on the same grouping.
Phrase like_gaps_sentence(const ResultsView& view, LikeFindings findings) {
  constexpr std::size_t most_in_figures = 3;
  const Finding& gap = *findings[0];
  std::vector<std::string> systems;
  std::vector<Phrase> figures;
  for (const Finding* other : findings.subspan(1)) {
    if (other->system == gap.system) continue;
    add_distinct(systems, other->system);
    const Measure measure = view.measure(other->metric, other->output);
    const Estimate* worse = view.find(other->system, other->second, measure);
    const Estimate* better = view.find(other->system, other->first, measure);
    if (worse == nullptr || better == nullptr || other->metric != gap.metric) continue;
    figures.push_back(phrase("for {} it is {} on {} against {} on {}", system_phrase(view, other->system),
                             figure_text(*worse, measure), cohort_label(other->second),
                             figure_text(*better, measure), cohort_label(other->first)));
  }
  if (systems.empty()) return {};
  const Phrase others = listed_phrases(system_phrases(view, systems));
  if (gap.verdict == Verdict::supported) return phrase("The same gap is supported for {}.", others);
  if (gap.verdict == Verdict::unresolved) return phrase("Nor is one resolved for {}.", others);
  return figures.size() == systems.size() && figures.size() <= most_in_figures
             ? listed_phrases(figures).as_sentence()
             : phrase("The gaps of {} are untested too.", others);
}

/// Two cohorts with the same figure leave no difference to doubt, only one that may have been missed.
Phrase level_sentence(const ResultsView& view, const Finding& gap) {
  const Measure measure = view.measure(gap.metric, gap.output);
  Phrase text = phrase("In this sample {} as well on {} as on {} (by {}): {} in both",
                       system_does(view, gap.system), cohort_phrase(gap.second), cohort_phrase(gap.first),
                       grouping_label(gap.grouping), figure_clause(view, measure, {gap.system, gap.second}));
  const double reach = std::max(-gap.effect.low, gap.effect.high);
  if (!gap.ratio && std::isfinite(reach))
    text += ". The true gap may still be up to " + difference_text({reach}, measure);
  return text.as_sentence();
}

/// The two error rates at the operating point's threshold, with failures as rejections and without them.
Phrase completed_sentence(const ResultsView& view, const std::string& system) {
  if (view.featured().empty()) return {};
  const MetricInfo& metric = *view.featured()[0].metric;
  if (metric.over != Over::comparisons) return {};
  const Measure fnmr = fnmr_of(metric);
  const Measure fmr = fmr_of(metric);
  if (counts_text(view, system, "all", fnmr).empty() || counts_text(view, system, "all", fmr).empty())
    return {};
  const auto count = [&](const char* output) { return view.value(system, "all", "counts", output); };
  const auto errors = [&](Measure rate) {
    return view.value(system, "all", metric.name, rate.output->events);
  };
  return phrase(
      "Leaving them out, at the same threshold {} has an FNMR of {} in place of {}, and an FMR of {} in "
      "place of {}.",
      view.title("systems", system),
      percent_text((errors(fnmr) - count("failed_mated")) / (count("mated") - count("failed_mated"))),
      percent_text(view.value(system, "all", fnmr)),
      percent_text(errors(fmr) / (count("non_mated") - count("failed_non_mated"))),
      percent_text(view.value(system, "all", fmr)));
}

std::vector<Statement> unresolvable_fmr(const ResultsView& view, const MetricInfo& metric) {
  if (!(metric.fmr > 0)) return {};
  const double needed = std::ceil(1 / metric.fmr - 1e-6);
  const Measure fmr = fmr_of(metric);
  std::vector<std::string> places;
  std::vector<std::string> cohorts;
  for (const auto& system : view.systems()) {
    const auto short_of_pairs = [&](const std::string& cohort) {
      return view.find(system, cohort, fmr) != nullptr &&
             view.value(system, cohort, counts_name(metric.over), "non_mated") < needed;
    };
    if (short_of_pairs("all")) {
      add_distinct(places, view.title("systems", system));
    } else if (metric.threshold_from == ThresholdFrom::cohort && view.featured()[0].metric == &metric) {
      for (const auto& cohort : view.cohorts()) {
        if (short_of_pairs(cohort)) add_distinct(cohorts, cohort_label(cohort));
      }
    }
  }
  if (!cohorts.empty())
    places.push_back((cohorts.size() > 1 ? "the cohorts " : "the cohort ") + listed(cohorts));
  if (places.empty()) return {};
  return {
      {.tag = "Few pairs",
       .text = phrase(
           "An FMR of {} cannot be resolved for {}: it takes {} non-mated pairs to allow one false match.",
           short_percent(metric.fmr), listed(places), number_text(needed)),
       .detail =
           phrase("A steady figure takes {}. Under {}, the errors are only known to be at least those shown.",
                  number_text(std::ceil(steady_errors / metric.fmr - 1e-6)), code(metric.name))}};
}

}  // namespace

Statement lead_statement(const ResultsView& view, const Finding& lead) {
  const Measure measure = view.measure(lead.metric, lead.output);
  const Place first{lead.first, "all"};
  const Place second{lead.second, "all"};
  const Phrase leader = system_phrase(view, lead.first);
  const Phrase rival = system_phrase(view, lead.second);
  const auto ranked = std::ranges::count_if(view.systems(), [&](const auto& system) {
    return view.find(system, "all", measure) != nullptr && std::ranges::count(lead.unranked, system) == 0;
  });
  Statement statement =
      judged(view, lead,
             phrase(ranked > 2 ? "{} {} the most accurate, ahead of {}" : "{} {} more accurate than {}",
                    leader, are_people(view, lead.first) ? "are" : "is", rival),
             contrast_clause(view, lead, first, second));
  if (lead.effect.value == 0)
    statement.text = phrase("{} is level with {}: {}.", leader, rival, figure_clause(view, measure, first));
  statement.text.then(reversal_sentence(view, lead)).then(crossover_sentence(view, lead));
  if (!lead.unranked.empty()) {
    statement.text.then(phrase("Not ranked, for being measured on other comparisons: {}.",
                               listed_phrases(system_phrases(view, lead.unranked))));
  }
  statement.detail = evidence_sentence(view, measure, {first, second}).then(statement.detail);
  return statement;
}

Statement gap_statement(const ResultsView& view, LikeFindings findings) {
  const Finding& gap = *findings[0];
  const Measure measure = view.measure(gap.metric, gap.output);
  const Place better{gap.system, gap.first};
  const Place worse{gap.system, gap.second};
  Phrase evidence = contrast_clause(view, gap, worse, better);
  const Phrase claim =
      phrase("{} worse on {} than on {} (by {})", system_does(view, gap.system), cohort_phrase(gap.second),
             cohort_phrase(gap.first), grouping_label(gap.grouping));
  Statement statement = judged(
      view, gap, evidence.empty() ? phrase("{} in {}", claim, measure_phrase(measure)) : claim, evidence);
  if (gap.effect.value == (gap.ratio ? 1 : 0) && !evidence.empty())
    statement.text = level_sentence(view, gap);
  statement.text.then(like_gaps_sentence(view, findings));
  if (gap.verdict == Verdict::unresolved) {
    statement.cautions.emplace_back(
        view.results().comparisons.empty()
            ? "That does not show that there is no gap."
            : "This search of all gaps is stricter than the comparisons, and does not deny them.");
  }
  statement.detail = evidence_sentence(view, measure, {worse, better}).then(statement.detail);
  if (are_people(view, gap.system))
    statement.detail.then("All raters are pooled here, so opposite gaps in groups of them cancel.");
  return statement;
}

std::vector<Statement> accuracy_statements(const ResultsView& view) {
  std::vector<Statement> statements;
  for (const auto measure : view.featured()) {
    for (const auto& system : view.systems()) {
      Phrase clause = figure_clause(view, measure, {system, "all"});
      if (clause.empty() || statements.size() == most_accuracy_statements) continue;
      const Estimate& estimate = *view.find(system, "all", measure);
      if (const auto interval = interval_text(estimate, measure); !interval.empty())
        clause += " (interval " + interval + ")";
      const Measure accepted = fmr_of(*measure.metric);
      const double fmr = view.value(system, "all", accepted);
      const bool set_here =
          !std::isnan(measure.metric->fmr) && measure.metric->threshold_from != ThresholdFrom::development;
      if (is_fnmr(measure) && !set_here && !std::isnan(fmr))
        clause += phrase(", at an {} of {}", term(accepted.output->label, accepted.output->long_label),
                         strong(percent_text(fmr)));
      Statement& statement =
          statements.emplace_back(Statement{.tag = "Accuracy",
                                            .text = phrase("{}: {}.", system_phrase(view, system), clause),
                                            .detail = evidence_sentence(view, measure, {{system, "all"}})});
      for (const auto& note : note_parts(estimate.note))
        statement.cautions.push_back(capitalised(note) + '.');
    }
    if (!statements.empty()) break;
  }
  return statements;
}

std::vector<Statement> limit_statements(const ResultsView& view) {
  std::vector<Statement> statements;
  for (const auto& metric : view.results().metric_infos) extend(statements, unresolvable_fmr(view, metric));
  std::vector<Phrase> failures;
  Phrase completed;
  for (const auto& system : view.systems()) {
    const double failed = view.value(system, "all", "counts", "failed_mated") +
                          view.value(system, "all", "counts", "failed_non_mated");
    if (!(failed > 0)) continue;
    failures.push_back(phrase("{} ({})", system_phrase(view, system), counted(failed, "pair")));
    if (failures.size() <= most_accuracy_statements) completed.then(completed_sentence(view, system));
  }
  if (!failures.empty()) {
    statements.push_back(
        {.tag = "Failures",
         .text =
             phrase("Some comparisons gave no score, and count as rejected: {}.", listed_phrases(failures))
                 .then(completed),
         .detail = phrase("Give a metric {} for intervals over the comparisons that have a score.",
                          code("over: completed"))});
  }
  return statements;
}

}  // namespace matchbench
