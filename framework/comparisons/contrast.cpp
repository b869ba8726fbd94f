#include "comparisons/contrast.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "stats/intervals.hpp"
#include "stats/significance.hpp"

namespace matchbench {
namespace {

std::string why_untestable(const ContrastTerm& term) {
  if (term.figure->deviations.empty()) return fmt::format("no test, as {} has no interval", term.name);
  if (term.figure->subjects < 2)
    return fmt::format("no test, as {} rests on one subject or rater", term.name);
  return {};
}

double variance_of_contrast(std::span<const ContrastTerm> terms) {
  std::vector<float> sums(terms.front().figure->deviations.size());
  for (const ContrastTerm& term : terms) {
    const auto sign = static_cast<float>(term.sign);
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += sign * term.figure->deviations[i];
  }
  return replicate_variance(sums);
}

/// A cohort with no errors has none in any replicate, yet its rate is not known exactly.
double variance_unseen_by_replicates(const Figure& figure) {
  if (replicate_variance(figure.deviations) > 0 || !(figure.estimate.high > figure.estimate.low)) return 0;
  // Read as a normal interval's width, which overstates the variance at a level above 95%.
  return std::pow((figure.estimate.high - figure.estimate.low) / (2 * normal_quantile(0.95)), 2);
}

}  // namespace

Contrast contrast_of(std::span<const ContrastTerm> terms, double level) {
  Contrast contrast{{.value = 0}};
  Estimate& difference = contrast.difference;
  std::uint64_t subjects = terms.front().figure->subjects;
  for (const ContrastTerm& term : terms) {
    const Estimate& estimate = term.figure->estimate;
    if (!std::isfinite(estimate.value))
      return {{.note = fmt::format("{} is undefined: {}", term.name, estimate.note)}};
    difference.value += term.sign * estimate.value;
    if (difference.note.empty()) difference.note = why_untestable(term);
    subjects = std::min(subjects, term.figure->subjects);
  }
  if (!difference.note.empty()) return contrast;

  double variance = variance_of_contrast(terms);
  for (const ContrastTerm& term : terms) variance += variance_unseen_by_replicates(*term.figure);
  if (!(variance > 0)) {
    difference.note = "no test, as the difference does not vary between replicates";
    return contrast;
  }
  // Drawing n subjects of n understates a variance by 1/n, and the smallest cohort's is the least sure.
  const auto df = static_cast<double>(subjects - 1);
  contrast.standard_error = std::sqrt(variance * (df + 1) / df);
  const double margin = contrast.standard_error * student_quantile(level, df);
  contrast.p = f_test_p(std::pow(difference.value / contrast.standard_error, 2), 1, df);
  difference.low = difference.value - margin;
  difference.high = difference.value + margin;
  return contrast;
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
