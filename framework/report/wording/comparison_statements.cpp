// The findings of an experiment's declared comparisons. base/results/findings.hpp says what their sides are.
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/results/cohort_key.hpp"
#include "comparisons/compared.hpp"
#include "comparisons/operating_points.hpp"
#include "report/wording/clauses.hpp"
#include "report/wording/wording.hpp"

namespace matchbench {
namespace {

/// A figure that a comparison plots, for the system or group of raters `who`; NaN if there is none.
double plotted(const ResultsView& view, const Finding& finding, const std::string& who,
               const std::string& cohort) {
  for (const auto& [kind, column] : {std::pair{"interaction", "system"}, {"humans", "who"}}) {
    for (const auto* plot : view.datasets(kind, {{"comparison", finding.name}})) {
      for (std::size_t row = 0; row < dataset_rows(*plot); ++row) {
        if (text_at(*plot, column, row) == who && text_at(*plot, "cohort", row) == cohort)
          return number_at(*plot, "value", row);
      }
    }
  }
  return undefined;
}

/// `0.83 against 0.55`, or nothing.
Phrase against(double one, double other, Measure measure) {
  if (std::isnan(one + other)) return {};
  return phrase("{} against {}", strong(value_text(one, measure)), value_text(other, measure));
}

/// The evidence of a difference that is adjusted for other attributes; empty for any other.
Phrase adjusted_evidence(const ResultsView& view, const Finding& finding, Measure measure) {
  const auto comparisons = recorded_comparisons(view.results());
  const ComparisonSpec* spec = find_named(comparisons, finding.name);
  if (spec == nullptr || spec->adjust_for.empty()) return {};
  const auto adjusted = [&](const std::string& cohort) {
    return comparison_estimate(view.results(), finding.name, cohort, "adjusted").value;
  };
  return phrase("with {} held equal, {} is {}, a difference of {}", listed(names_of(spec->adjust_for)),
                measure_phrase(measure), against(adjusted(finding.first), adjusted(finding.second), measure),
                effect_text(finding, measure));
}

Statement difference_statement(const ResultsView& view, const Finding& finding, Measure measure) {
  const bool of_systems = std::ranges::count(view.systems(), finding.first) > 0;
  const std::string cohort = finding.cohort.empty() ? "all" : finding.cohort;
  const Place first = of_systems ? Place{finding.first, cohort} : Place{finding.system, finding.first};
  const Place second = of_systems ? Place{finding.second, cohort} : Place{finding.system, finding.second};
  const bool higher =
      view.value(first.system, first.cohort, measure) > view.value(second.system, second.cohort, measure);
  const bool ranked = measure.output != nullptr && good_direction(*measure.output) != 0;
  const Phrase ahead = ranked ? phrase("{} better", system_does(view, first.system))
                              : phrase("the figure of {} is {}", system_phrase(view, first.system),
                                       higher ? "higher" : "lower");
  const Phrase claim =
      of_systems
          ? phrase("{} than {}{}", ahead, system_phrase(view, second.system),
                   cohort == "all" ? Phrase() : phrase(" on {}", cohort_phrase(cohort)))
          : phrase("{} on {} than on {}", ahead, cohort_phrase(first.cohort), cohort_phrase(second.cohort));
  const Phrase adjusted =
      std::isnan(finding.effect.value) ? Phrase() : adjusted_evidence(view, finding, measure);
  return judged(view, finding, claim,
                adjusted.empty() ? contrast_clause(view, finding, first, second) : adjusted);
}

/// The two sides' figures, and by how much their gaps differ.
Phrase crossed_evidence(const Finding& finding, Measure measure, const Phrase& one, const Phrase& other) {
  const auto effect = effect_text(finding, measure);
  if (effect.empty()) return {};
  return phrase("{} is {}, and {}. The two gaps differ by {}", measure_phrase(measure), one, other, effect);
}

Statement interaction_statement(const ResultsView& view, const Finding& finding, Measure measure) {
  const Phrase first = system_does(view, finding.first);
  const Phrase second = system_phrase(view, finding.second);
  const Phrase here = cohort_phrase(finding.cohort);
  const Phrase there = cohort_phrase(finding.other_cohort);
  const auto side = [&](const std::string& cohort) {
    return phrase("{} on {}",
                  against(plotted(view, finding, finding.first, cohort),
                          plotted(view, finding, finding.second, cohort), measure),
                  cohort_label(cohort));
  };
  const Phrase claim = finding.crossover
                           ? phrase("{} better than {} on {}, and worse on {}", first, second, here, there)
                           : phrase("{} better on {} than on {}, relative to {}", first, here, there, second);
  return judged(view, finding, claim,
                crossed_evidence(finding, measure, side(finding.cohort), side(finding.other_cohort)));
}

Statement permutation_statement(const ResultsView& view, const Finding& finding, Measure measure) {
  const auto effect = effect_text(finding, measure);
  const auto origin = [](const std::string& name, const char* otherwise) {
    return strong(name.empty() ? otherwise : name);
  };
  const Phrase claim = phrase("the {} systems, as a group, favour {} over {} more than the {} systems do",
                              origin(finding.first, "first origin's"), cohort_phrase(finding.cohort),
                              cohort_phrase(finding.other_cohort), origin(finding.second, "second origin's"));
  Statement statement =
      judged(view, finding, claim,
             effect.empty() ? Phrase()
                            : phrase("their mean gaps in {} differ by {}", measure_phrase(measure), effect));
  // This test gives no interval, so its p says how surely.
  statement.text.then(std::exchange(statement.detail, {}));
  statement.detail.then("The test takes each system as one observation.");
  return statement;
}

/// Two systems of which another comparison shows that each does best on a different one of the same cohorts.
Phrase like_systems(const ResultsView& view, const Finding& people) {
  for (const Finding& other : view.results().findings) {
    if (other.kind != FindingKind::comparison || other.comparison_kind != ComparisonKind::interaction ||
        other.verdict != Verdict::supported ||
        std::minmax(other.cohort, other.other_cohort) != std::minmax(people.cohort, people.other_cohort))
      continue;
    const auto gap = [&](const std::string& system) {
      return plotted(view, other, system, other.cohort) - plotted(view, other, system, other.other_cohort);
    };
    if (gap(other.first) * gap(other.second) < 0) {
      return phrase(", much as {} and {} each do better on one {}", system_phrase(view, other.first),
                    system_phrase(view, other.second), grouping_label(people.cohort));
    }
  }
  return {};
}

Statement anova_statement(const ResultsView& view, const Finding& finding, Measure measure) {
  if (finding.first.empty()) {
    Statement statement = judged(view, finding,
                                 phrase("among {}, groups of raters differ in which cohort they do best on",
                                        system_phrase(view, finding.system)),
                                 {});
    statement.text.then("The chart under Comparisons shows how.");
    return statement;
  }
  const auto own = [](const std::string& group, const std::string& cohort) {
    return CohortKey::parse(group).labels() == CohortKey::parse(cohort).labels();
  };
  const Phrase here = cohort_phrase(finding.cohort);
  const Phrase there = cohort_phrase(finding.other_cohort);
  const Phrase first = cohort_phrase(finding.first);
  const Phrase second = cohort_phrase(finding.second);
  const bool each_their_own = own(finding.first, finding.cohort) && own(finding.second, finding.other_cohort);
  const Phrase claim =
      !finding.crossover ? phrase("{} favour {} over {} more than {} do", first, here, there, second)
      : each_their_own   ? phrase("people do better on their own {}{}", grouping_label(finding.cohort),
                                  like_systems(view, finding))
                         : phrase("{} do better on {}, and {} on {}", first, here, second, there);
  const auto side = [&](const std::string& group, const std::string& favoured, const std::string& other) {
    return phrase("{} on {} against {} on {} for {}",
                  strong(value_text(plotted(view, finding, group, favoured), measure)),
                  cohort_label(favoured), value_text(plotted(view, finding, group, other), measure),
                  cohort_label(other), cohort_label(group));
  };
  Statement statement =
      judged(view, finding, claim,
             crossed_evidence(finding, measure, side(finding.first, finding.cohort, finding.other_cohort),
                              side(finding.second, finding.other_cohort, finding.cohort)));
  statement.detail.then("This holds for such raters on these pairs.");
  return statement;
}

Statement stability_statement(const ResultsView& view, LikeFindings findings) {
  std::vector<Phrase> claims;
  Phrase detail;
  for (const Finding* one : findings) {
    const Measure measure = view.measure(one->metric, one->output);
    const auto effect = effect_text(*one, measure);
    const Phrase who =
        one->term == one->system ? system_phrase(view, one->system) : strong(term_label(one->term));
    claims.push_back(phrase(
        "{} on {} than on {}{}", who, cohort_label(one->first), cohort_label(one->second),
        effect.empty() ? Phrase()
                       : phrase(", by {} in {}",
                                findings.size() > 1 ? difference_text({one->effect.value}, measure) : effect,
                                measure_phrase(measure))));
    const Phrase figures = against(plotted(view, *one, one->term, one->first),
                                   plotted(view, *one, one->term, one->second), measure);
    if (!figures.empty() && !effect.empty())
      detail.then(phrase("{}: {}, a difference of {}.", term_label(view.title("systems", one->term)), figures,
                         effect));
  }
  Phrase all;
  for (const Phrase& claim : claims) (all += all.empty() ? "" : "; ") += claim;
  const Finding& first = *findings[0];
  Statement statement =
      judged(view, first, phrase("performance changes with {}", grouping_label(first.first)),
             phrase("it is better for {}", all));
  statement.detail = findings.size() == 1 ? detail.then(statement.detail) : detail;
  const bool shown_for_raters = std::ranges::any_of(view.results().findings, [&](const Finding& other) {
    return other.comparison_kind == ComparisonKind::anova && other.verdict == Verdict::supported &&
           other.system == first.system;
  });
  if (first.verdict == Verdict::unresolved) {
    statement.cautions.emplace_back(shown_for_raters
                                        ? "This test also counts the choice of pairs as chance, so it does "
                                          "not deny what the raters are shown to do on these pairs."
                                        : "That does not show that performance is steady.");
  }
  return statement;
}

Statement kind_statement(const ResultsView& view, LikeFindings findings) {
  const Finding& finding = *findings[0];
  const Measure measure = view.measure(finding.metric, finding.output);
  // An ANOVA of many groups has no two sides, and results of 0.1.0 do not name the origins.
  const bool has_claim =
      !finding.first.empty() || finding.comparison_kind == ComparisonKind::permutation ||
      (finding.comparison_kind == ComparisonKind::anova && finding.verdict != Verdict::untested);
  if (!has_claim) return judged(view, finding, phrase("{} cannot be compared", measure_phrase(measure)), {});
  switch (finding.comparison_kind) {
    case ComparisonKind::interaction:
      return interaction_statement(view, finding, measure);
    case ComparisonKind::permutation:
      return permutation_statement(view, finding, measure);
    case ComparisonKind::anova:
      return anova_statement(view, finding, measure);
    case ComparisonKind::stability:
      return stability_statement(view, findings);
    default:
      return difference_statement(view, finding, measure);
  }
}

}  // namespace

Statement comparison_statement(const ResultsView& view, LikeFindings findings) {
  Statement statement = kind_statement(view, findings);
  statement.detail.then(phrase("From the comparison {}.", code(findings[0]->name)));
  return statement;
}

}  // namespace matchbench
