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

/// The observed rates come first. The rest hold the extremes of differences and of ratios.
std::vector<CohortRates> extreme_rates(std::span<const Estimate> rates) {
  std::vector<CohortRates> moves{moved_rates(rates, [](const Estimate& rate) { return rate.value; })};
  draw_together(rates, moves);
  push_apart(
      rates, [](const Estimate& rate) { return rate.low + rate.high; }, moves);
  push_apart(
      rates, [](const Estimate& rate) { return rate.low * rate.high; }, moves);
  return moves;
}

/// A ROC that has the same rates at every threshold. `errors` is its store.
mb_roc roc_with_rates(double fmr, double fnmr, mb_errors& errors) {
  const auto count = [](double rate) {
    return std::isnan(rate) ? 0 : static_cast<std::uint64_t>(rate * 0x1p50);
  };
  errors = {.false_matches = count(fmr), .false_non_matches = count(fnmr)};
  return {.size = sizeof(mb_roc),
          .mated = count(std::isnan(fnmr) ? 0 : 1),
          .non_mated = count(std::isnan(fmr) ? 0 : 1),
          .context = &errors,
          .threshold_for = [](void* /*context*/, mb_rate /*fmr*/) { return 0.0; },
          .at = [](void* context, double /*threshold*/) { return *static_cast<mb_errors*>(context); }};
}

}  // namespace

std::vector<Interval> gap_bounds(const Figures& figures, const Measurement& measurement,
                                 std::span<const Estimate> fmrs, std::span<const Estimate> fnmrs) {
  const std::size_t count = measurement.at_threshold.size();
  const auto fmr_moves = extreme_rates(fmrs);
  const auto fnmr_moves = extreme_rates(fnmrs);
  mb_errors none{};
  std::vector rocs(figures.counted().rocs.size(), roc_with_rates(0, 0, none));
  std::vector<mb_errors> errors(count);
  EvidenceScratch scratch;
  const auto figures_at = [&](const CohortRates& fmr, const CohortRates& fnmr) {
    for (std::size_t i = 0; i < count; ++i)
      rocs[measurement.at_threshold[i].cohort] = roc_with_rates(fmr[i], fnmr[i], errors[i]);
    return figures.measure(measurement, rocs, {}, scratch);
  };
  std::vector<Interval> bounds;
  for (const mb_figure again : figures_at(fmr_moves[0], fnmr_moves[0])) {
    const double value = measurement.figures[bounds.size()].estimate.value;
    const bool follows = std::abs(again.value - value) <= 1e-6 * std::abs(value) + 1e-12;
    bounds.push_back(follows ? Interval{value, value} : Interval{undefined, undefined});
  }
  for (const CohortRates& fmr : fmr_moves) {
    for (const CohortRates& fnmr : fnmr_moves) {
      // std::min and std::max keep a NaN that comes first, and pass over one that comes second.
      auto bound = bounds.begin();
      for (const mb_figure moved : figures_at(fmr, fnmr)) {
        *bound = {std::min(bound->low, moved.value), std::max(bound->high, moved.value)};
        ++bound;
      }
    }
  }
  return bounds;
}

}  // namespace matchbench
