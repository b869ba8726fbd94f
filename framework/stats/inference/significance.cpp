#include "stats/inference/significance.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

#include "matchbench/random.hpp"

namespace matchbench {
namespace {

/// The ways to take `count` of `values` so that, added to `sum`, they reach at least `bound` in size.
std::uint64_t extreme_choices(std::span<const double> values, std::size_t count, double sum, double bound) {
  if (count == 0) return std::abs(sum) >= bound ? 1 : 0;
  std::uint64_t ways = 0;
  for (std::size_t i = 0; i + count <= values.size(); ++i) {
    ways += extreme_choices(values.subspan(i + 1), count - 1, sum + values[i], bound);
  }
  return ways;
}

std::uint64_t extreme_draws(std::vector<double> values, std::size_t count, double bound, std::uint64_t draws,
                            mb::Random random) {
  std::uint64_t extreme = 0;
  for (std::uint64_t draw = 0; draw < draws; ++draw) {
    double sum = 0;
    for (std::size_t i = 0; i < count; ++i) {
      std::swap(values[i], values[i + random.below(values.size() - i)]);
      sum += values[i];
    }
    extreme += std::abs(sum) >= bound ? 1 : 0;
  }
  return extreme;
}

}  // namespace

double normal_p(double z) { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

double f_test_p(double f, double df1, double df2) {
  return std::isnan(f) ? f : boost::math::ibeta(df2 / 2, df1 / 2, df2 / (df2 + df1 * f));
}

std::vector<double> holm(std::span<const double> p, double unlisted) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < p.size(); ++i) {
    if (!std::isnan(p[i])) order.push_back(i);
  }
  std::ranges::sort(order, {}, [&](std::size_t i) { return p[i]; });
  std::vector<double> adjusted(p.begin(), p.end());
  double left = static_cast<double>(order.size()) + unlisted;
  double highest = 0;
  for (const std::size_t i : order) {
    adjusted[i] = highest = std::clamp(p[i] * left, highest, 1.0);
    left -= 1;
  }
  return adjusted;
}

PermutationTest permutation_test(std::span<const double> values, std::size_t first_group,
                                 std::uint64_t seed) {
  constexpr double most_listed = 5e7;
  constexpr std::uint64_t drawn = 1'000'000;
  const auto count = static_cast<double>(values.size());
  const auto first = static_cast<double>(first_group);
  // About the overall mean, either group's sum is proportional to the difference of the two means.
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  std::vector<double> centred;
  double largest = 0;
  for (const double value : values) {
    centred.push_back(value - mean);
    largest = std::max(largest, std::abs(value));
  }
  const double observed = std::reduce(centred.data(), centred.data() + first_group);
  const double bound = std::abs(observed) - 1e-12 * largest * count;  // Ties count, despite rounding.
  const std::size_t chosen = std::min(first_group, values.size() - first_group);
  double ways = 1;
  for (std::size_t i = 0; i < chosen; ++i)
    ways = ways * (count - static_cast<double>(i)) / static_cast<double>(i + 1);

  const double difference = observed / first + observed / (count - first);
  if (ways <= most_listed) {
    return {difference, static_cast<std::uint64_t>(ways), extreme_choices(centred, chosen, 0, bound)};
  }
  return {difference, drawn, 1 + extreme_draws(centred, chosen, bound, drawn - 1, mb::Random(seed)), false};
}

}  // namespace matchbench
