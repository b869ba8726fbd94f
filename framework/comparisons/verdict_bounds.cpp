#include "comparisons/verdict_bounds.hpp"

#include <algorithm>
#include <cmath>

#include "matchbench/errors.hpp"

namespace matchbench {
namespace {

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

}  // namespace

double pairs_to_show(const TargetFmr& target, const RequirementRow& row) {
  return std::ceil(std::log1p(-row.confidence) / std::log1p(-target.fmr));
}

bool shows_target(const Figure& figure, const RequirementRow& row, double growth) {
  if (!figure.target) return true;
  const TargetFmr& target = *figure.target;
  const double pair_growth = most_meet(target.subject_pairs, target.subjects) ? growth * growth : growth;
  return target.subject_pairs * pair_growth >= pairs_to_show(target, row);
}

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

Interval contrast_bounds(const Contrast& contrast, const RequirementRow& row, double growth) {
  Uncertainty uncertainty = grown(contrast.uncertainty, growth);
  const Support& support = uncertainty.support;
  const double event = support.most > 0 ? 1 / std::min(support.most, support.fallback) : 0;
  const double shift = event * (2 + std::pow(normal_quantile(two_sided_level(row)), 2)) / 3;
  uncertainty.variance += event * event;
  return {interval_of(row.value - shift, uncertainty, two_sided_level(row)).low,
          interval_of(row.value + shift, uncertainty, two_sided_level(row)).high};
}

}  // namespace matchbench
