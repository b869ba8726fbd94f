#include "estimation/intervals/gap_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "matchbench/metric.hpp"

namespace matchbench {
namespace {

/// One rate for each cohort; NaN where it has no such pairs.
using CohortRates = std::vector<double>;

/// Of many moves, about 16 are tried: evenly spaced ones, the first and the last two.
bool is_tried(std::size_t move, std::size_t moves) {
  return move % (1 + moves / 16) == 0 || move + 2 >= moves;
}

template <class Move>
CohortRates moved_rates(std::span<const Estimate> rates, const Move& move) {
  CohortRates moved;
  // A rate that was seen never moves to zero, where a ratio's bound would be undefined. std::max keeps a NaN.
  for (const Estimate& rate : rates) moved.push_back(std::max(1e-6 * rate.value, move(rate)));
  return moved;
}

/// The most even rates: each as near to one centre as its interval lets it come.
void draw_together(std::span<const Estimate> rates, std::vector<CohortRates>& moves) {
  double lowest_high = 1;
  double highest_low = 0;
  std::vector<double> centres;
  for (const Estimate& rate : rates) {
    if (std::isnan(rate.value)) continue;
    lowest_high = std::min(lowest_high, rate.high);
    highest_low = std::max(highest_low, rate.low);
    centres.insert(centres.end(), {rate.low, rate.high});
  }
  std::erase_if(centres, [&](double centre) { return centre < lowest_high || centre > highest_low; });
  if (centres.empty()) centres.push_back(std::midpoint(lowest_high, highest_low));
  std::ranges::sort(centres);
  for (std::size_t i = 0; i < centres.size(); ++i) {
    if (!is_tried(i, centres.size())) continue;
    moves.push_back(moved_rates(
        rates, [&](const Estimate& rate) { return std::clamp(centres[i], rate.low, rate.high); }));
  }
}

/// The least even rates: all start at the bottom of their intervals, and rise to the top in turn, first the
/// one whose interval has the highest `middle`.
template <class Middle>
void push_apart(std::span<const Estimate> rates, const Middle& middle, std::vector<CohortRates>& moves) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < rates.size(); ++i) {
    if (!std::isnan(rates[i].value)) order.push_back(i);
  }
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return middle(rates[i]); });
  CohortRates moved = moved_rates(rates, [](const Estimate& rate) { return rate.low; });
  moves.push_back(moved);
  for (std::size_t risen = 0; risen < order.size(); ++risen) {
    moved[order[risen]] = rates[order[risen]].high;
    if (is_tried(risen, order.size())) moves.push_back(moved);
  }
}

/// The observed rates, and those that hold the extremes of differences and of ratios.
std::vector<CohortRates> extreme_rates(std::span<const Estimate> rates) {
  std::vector<CohortRates> moves{moved_rates(rates, [](const Estimate& rate) { return rate.value; })};
  draw_together(rates, moves);
  push_apart(
      rates, [](const Estimate& rate) { return rate.low + rate.high; }, moves);
  push_apart(
      rates, [](const Estimate& rate) { return rate.low * rate.high; }, moves);
  return moves;
}

}  // namespace

void for_extreme_rates(std::span<const Estimate> fmrs, std::span<const Estimate> fnmrs,
                       const std::function<void(std::span<const mb_error_rates>)>& visit) {
  const auto fnmr_moves = extreme_rates(fnmrs);
  std::vector<mb_error_rates> cohorts(fmrs.size());
  for (const CohortRates& fmr : extreme_rates(fmrs)) {
    for (const CohortRates& fnmr : fnmr_moves) {
      for (std::size_t i = 0; i < cohorts.size(); ++i) cohorts[i] = {fmr[i], fnmr[i]};
      visit(cohorts);
    }
  }
}

void open_towards_equality(Figure& figure, int better) {
  const double edge = better > 0 ? figure.uncertainty.range.high : figure.uncertainty.range.low;
  if (std::isnan(figure.estimate.low) || std::isinf(edge)) return;
  (better > 0 ? figure.estimate.high : figure.estimate.low) = edge;
  figure.uncertainty.shape = Uncertainty::Shape::none;
  add_note(figure.estimate, "the interval is one-sided, as the plugin has no `from_rates`");
}

std::vector<Interval> span_over(const Measurement& measurement, std::span<const Estimate> fmrs,
                                std::span<const Estimate> fnmrs) {
  std::vector<Interval> bounds;
  for (const Figure& figure : measurement.figures)
    bounds.push_back({figure.estimate.value, figure.estimate.value});
  std::vector<mb_figure> moved(bounds.size());
  for_extreme_rates(fmrs, fnmrs, [&](std::span<const mb_error_rates> cohorts) {
    measurement.metric->from_rates(cohorts, moved);
    // std::min and std::max keep a NaN that comes first, and pass over one that comes second.
    for (std::size_t i = 0; i < bounds.size(); ++i)
      bounds[i] = {std::min(bounds[i].low, moved[i].value), std::max(bounds[i].high, moved[i].value)};
  });
  return bounds;
}

}  // namespace matchbench
