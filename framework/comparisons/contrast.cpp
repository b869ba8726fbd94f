#include "comparisons/contrast.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "stats/inference/intervals.hpp"
#include "stats/inference/significance.hpp"

namespace matchbench {
namespace {

std::string why_untestable(const ContrastTerm& term) {
  if (term.figure->deviations.empty()) return fmt::format("no test, as {} has no interval", term.name);
  if (term.figure->estimate.sided != Sided::both)
    return fmt::format("no test, as {} is at an FMR that allows no false match", term.name);
  if (term.figure->uncertainty.support.subjects < 2)
    return fmt::format("no test, as {} rests mostly on one subject or rater", term.name);
  return {};
}

/// A term that has fewer replicates adds nothing to the rest.
std::vector<float> summed_deviations(std::span<const ContrastTerm> terms,
                                     std::vector<float> Figure::*deviations) {
  std::vector<float> sums;
  for (const ContrastTerm& term : terms) {
    const std::vector<float>& own = term.figure->*deviations;
    sums.resize(std::max(sums.size(), own.size()));
    for (std::size_t i = 0; i < own.size(); ++i) sums[i] += static_cast<float>(term.sign) * own[i];
  }
  return sums;
}

/// A cohort with no errors has none in any replicate, yet its rate is not known exactly.
double variance_unseen_by_replicates(const Figure& figure) {
  const double seen = replicate_variance(figure.deviations);
  if (figure.uncertainty.shape == Uncertainty::Shape::normal)
    return std::fmax(figure.uncertainty.variance - unbiased_variance(seen, figure.uncertainty.support), 0);
  if (seen > 0 || !(figure.estimate.high > figure.estimate.low)) return 0;
  // Read as a normal interval's width, which overstates the variance at a level above 95%.
  return std::pow((figure.estimate.high - figure.estimate.low) / (2 * normal_quantile(0.95)), 2);
}

/// Replicates miss part of how a threshold varies that rests on a handful of false matches. Terms at the same
/// threshold move together.
double variance_of_unsteady_thresholds(std::span<const ContrastTerm> terms) {
  std::map<double, double> by_threshold;
  for (const auto& [figure, sign, name] : terms) {
    if (figure->target && figure->target->false_matches < handful_of_errors)
      by_threshold[figure->target->strictest] +=
          sign * (figure->uncertainty.unseen.low + figure->uncertainty.unseen.high);
  }
  double variance = 0;
  for (const auto& [threshold, error] : by_threshold) variance += error * error;
  return variance;
}

/// Welch and Satterthwaite's degrees of freedom, plus one, were each stratum's subjects equally variable.
double subjects_of_strata(std::span<const ContrastTerm> terms) {
  double variance = 0;
  double noise = 0;
  for (const ContrastTerm& term : terms) {
    const double subjects = term.figure->uncertainty.support.subjects;
    const double own = term.sign * term.sign / subjects;
    variance += own;
    noise += own * own / (subjects - 1);
  }
  return 1 + variance * variance / noise;
}

}  // namespace

Contrast::Contrast(std::span<const ContrastTerm> terms, bool stratified) {
  Support& support = uncertainty.support = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
  uncertainty.range = {0, 0};
  for (const auto& [figure, sign, name] : terms) {
    if (!std::isfinite(figure->estimate.value)) {
      value = undefined;
      why_untested = fmt::format("{} is undefined: {}", name, figure->estimate.note);
      return;
    }
    value += sign * figure->estimate.value;
    if (why_untested.empty()) why_untested = why_untestable({figure, sign, name});
    people_unknown = people_unknown || figure->people_unknown;
    const Uncertainty& own = figure->uncertainty;
    support = {std::min(support.most, own.support.most / std::abs(sign)),
               std::min(support.fallback, own.support.fallback / std::abs(sign)),
               std::min(support.subjects, own.support.subjects)};
    uncertainty.range.low += sign * (sign > 0 ? own.range.low : own.range.high);
    uncertainty.range.high += sign * (sign > 0 ? own.range.high : own.range.low);
  }
  if (!why_untested.empty()) return;

  double variance = resampled_variance(summed_deviations(terms, &Figure::deviations),
                                       summed_deviations(terms, &Figure::pair_deviations));
  for (const ContrastTerm& term : terms)
    variance += term.sign * term.sign * variance_unseen_by_replicates(*term.figure);
  variance += variance_of_unsteady_thresholds(terms);
  uncertainty.variance = unbiased_variance(variance, support);
  if (stratified) support.subjects = subjects_of_strata(terms);
  if (!std::isnan(variance)) uncertainty.shape = Uncertainty::Shape::normal;
  if (!(variance > 0)) {
    why_untested = "no test, as the difference does not vary between replicates";
    return;
  }
  standard_error = std::sqrt(uncertainty.variance);
  p = f_test_p(std::pow(value / standard_error, 2), 1, support.subjects - 1);
}

Estimate Contrast::difference(double level) const {
  if (!why_untested.empty()) return {.value = value, .note = why_untested};
  const auto [low, high] = interval_of(value, uncertainty, level);
  return {value, low, high};
}

Estimate weighted_proportion(std::span<const ContrastTerm> parts, double level, double hidden) {
  double total = 0;
  for (const ContrastTerm& part : parts) total += part.sign;
  double value = 0;
  std::vector<float> deviations(parts.front().figure->deviations.size());
  Support inverse;
  for (const auto& [figure, weight, name] : parts) {
    const double share = weight / total;
    value = std::min(value + share * figure->estimate.value, 1.0);
    const Support& own = figure->uncertainty.support;
    inverse.most += share * share / own.most;
    inverse.fallback += share * share / own.fallback;
    inverse.subjects += share * share / own.subjects;
    deviations.resize(std::min(deviations.size(), figure->deviations.size()));
    for (std::size_t i = 0; i < deviations.size(); ++i) {
      if (std::isfinite(figure->deviations[i]))
        deviations[i] += static_cast<float>(share * figure->deviations[i]);
    }
  }
  if (deviations.empty()) return {.value = value};
  const Support support{1 / inverse.most, 1 / inverse.fallback, 1 / inverse.subjects};
  const auto [low, high] =
      proportion_interval(value, replicate_variance(deviations) + hidden * value * value, support, level);
  return {value, low, high};
}

const Figure* FigureFinder::find(const FigureKey& key) const {
  const auto found = evaluation_.figures.find(key);
  return found == evaluation_.figures.end() ? nullptr : &found->second;
}

const Figure& FigureFinder::at(const std::string& system, const ComparedCohort& cohort,
                               const ComparedValue& value) const {
  static const Figure absent{{.note = "the system gave no scores"}};
  if (!evaluation_.systems.contains(system)) return absent;
  const Figure* figure = find({system, cohort.name, value.metric, value.output});
  if (figure == nullptr) {
    throw InputError(
        fmt::format("`{}` has no `{}` in the cohort `{}`", system, value.text(), cohort.name), value.where,
        "gaps across cohorts stand under a name such as `race=*`, and other metrics under single cohorts");
  }
  return *figure;
}

std::vector<LabelledFigure> FigureFinder::across(const std::string& system,
                                                 const std::vector<std::string>& attributes,
                                                 const ComparedValue& value) const {
  at(system, {}, value);
  std::vector<LabelledFigure> found;
  for (const auto& [key, figure] : evaluation_.figures) {
    const auto& [own_system, cohort, metric, output] = key;
    if (own_system != system || metric != value.metric || output != value.output) continue;
    const CohortKey parts = CohortKey::parse(cohort);
    if (parts.attributes() == attributes) found.push_back({parts.labels(), &figure});
  }
  return found;
}

std::pair<double, double> FigureFinder::pair_counts(const std::string& system,
                                                    const std::string& cohort) const {
  const auto count = [&](const char* output) {
    const Figure* figure = find({system, cohort, "counts", output});
    return figure != nullptr ? figure->estimate.value : 0;
  };
  return {count("mated"), count("non_mated")};
}

}  // namespace matchbench
