#include "report/wording/clauses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// Where an error rate was read, for the start of a clause; empty if that is not known.
Phrase setting_phrase(const MetricInfo& metric, bool of_cohort) {
  if (std::isnan(metric.fmr)) return threshold_label(metric);
  const Phrase fmr = term(target_label(metric),
                          metric.over == Over::transactions ? "false accept rate" : "false match rate");
  const std::string target = short_percent(metric.fmr);
  if (metric.threshold_from == ThresholdFrom::development)
    return phrase("at the development split's threshold for an {} of {}", fmr, target);
  if (!of_cohort) return phrase("at an {} of {}", fmr, target);
  return phrase(metric.threshold_from == ThresholdFrom::cohort ? "at an {} of {} in each cohort"
                                                               : "at an overall {} of {}",
                fmr, target);
}

std::string p_sentence(const Finding& finding) {
  const double p = finding.p_adjusted;
  if (std::isnan(p)) return "";
  return fmt::format("Allowing for the other tests, p\u00A0{}{}.", p < 1e-4 ? "" : "=\u00A0",
                     p_value_text(p));
}

}  // namespace

Phrase system_phrase(const ResultsView& view, const std::string& system) {
  // A system that only feeds a fusion has no panel to link to.
  if (std::ranges::count(view.systems(), system) == 0) return strong(view.title("systems", system));
  return Phrase(Phrase::Span{Phrase::Style::system, view.title("systems", system), system});
}

bool are_people(const ResultsView& view, const std::string& system) {
  const SystemInfo* info = find_named(view.results().systems, system);
  return info != nullptr && info->kind == SystemKind::ratings;
}

Phrase system_does(const ResultsView& view, const std::string& system) {
  return system_phrase(view, system) += are_people(view, system) ? " do" : " does";
}

Phrase cohort_phrase(const std::string& cohort) { return strong(cohort_label(cohort)); }

Phrase measure_phrase(Measure measure) {
  if (measure.metric == nullptr) return "the figure";
  const OutputInfo& output = *measure.output;
  return term(output.label, output.long_label) += measure_label(measure).substr(output.label.size());
}

Phrase figure_clause(const ResultsView& view, Measure measure, const Place& place) {
  const Estimate* estimate = view.find(place.system, place.cohort, measure);
  if (estimate == nullptr || std::isnan(estimate->value)) return {};
  const Phrase figure = strong(figure_text(*estimate, measure));
  if ((!is_fnmr(measure) && !is_fmr(measure)) || measure.metric->over != Over::comparisons)
    return phrase("{} is {}", measure_phrase(measure), figure);
  const std::string stem = is_fmr(measure) ? "accept" : "reject";
  const std::string verb = are_people(view, place.system) ? "they " + stem : "it " + stem + 's';
  return setting_phrase(*measure.metric, place.cohort != "all")
      .then(phrase(is_fmr(measure) ? "{} {} of different-person pairs" : "{} {} of same-person pairs", verb,
                   figure));
}

Phrase contrast_clause(const ResultsView& view, const Finding& finding, const Place& one,
                       const Place& other) {
  const Measure measure = view.measure(finding.metric, finding.output);
  Phrase clause = figure_clause(view, measure, one);
  const Estimate* against = view.find(other.system, other.cohort, measure);
  if (clause.empty() || against == nullptr) return {};
  clause += " against " + figure_text(*against, measure);
  const std::string effect = effect_text(finding, measure);
  if (effect.empty()) return clause;
  return clause += (finding.ratio ? ", " : ", a difference of ") + effect;
}

std::string effect_text(const Finding& finding, Measure measure) {
  const Estimate& effect = finding.effect;
  if (std::isnan(effect.value)) return "";
  if (!finding.ratio) return difference_text(effect, measure);
  const auto times = [](double ratio) { return number_text(ratio, ratio < 1.5 ? 3 : 2); };
  const bool bounded = !std::isnan(effect.low + effect.high);
  if (std::isinf(effect.value))
    return bounded ? fmt::format("a ratio of at least {}", times(effect.low)) : "";
  std::string words = "a ratio of " + times(effect.value);
  if (!bounded) return words;
  if (std::isinf(effect.high)) return fmt::format("{} (at least {})", words, times(effect.low));
  return fmt::format("{} (interval {} to {})", words, times(effect.low), times(effect.high));
}

Statement judged(const ResultsView& view, const Finding& finding, const Phrase& claim,
                 const Phrase& evidence) {
  Statement statement{.tag = verdict_label(finding.verdict), .finding = finding};
  Phrase text = claim;
  if (finding.verdict == Verdict::unresolved)
    text = phrase("in this sample {}, but that could be chance", claim);
  if (finding.verdict == Verdict::untested) text = phrase("in this sample {}", claim);
  statement.text = (evidence.empty() ? text : phrase("{}: {}", text, evidence)).as_sentence();
  if (finding.verdict == Verdict::untested) {
    const std::string& why = finding.effect.note;
    statement.cautions.push_back("Chance is not ruled out" + (why.empty() ? "" : ": " + why) + '.');
  }
  if (finding.allowed_false_matches < steady_errors) {
    statement.cautions.push_back(fmt::format("The threshold rests on only {}.",
                                             counted(finding.allowed_false_matches, "false match", "es")));
  }
  if (finding.kind == FindingKind::comparison)
    statement.heading = view.caption("comparisons", finding.name).title;
  statement.detail = p_sentence(finding);
  return statement;
}

}  // namespace matchbench
