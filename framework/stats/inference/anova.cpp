#include "stats/inference/anova.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <valarray>

#include "stats/inference/significance.hpp"

namespace matchbench {
namespace {

using Profile = std::valarray<double>;
constexpr double untestable = std::numeric_limits<double>::quiet_NaN();

double squares_of(const Profile& values) { return (values * values).sum(); }

/// Sums of squares of one part of each person's values: their mean, or the rest.
struct AnovaStratum {
  double of_groups = 0;  ///< Of the groups' mean profiles about the overall one.
  double of_mean = 0;    ///< Of the unweighted mean of those profiles about zero.
  double of_error = 0;
  double dimensions = 0;  ///< Of the error: levels - 1 times the Greenhouse-Geisser epsilon.
};

template <class Part>
AnovaStratum anova_stratum(std::span<const AnovaGroup> groups, const Part& part) {
  const std::size_t levels = groups[0][0].size();
  std::vector<Profile> means(groups.size(), Profile(levels));
  std::vector<Profile> products(levels, Profile(levels));
  Profile weighted(levels);
  Profile unweighted(levels);
  double people = 0;
  double reciprocals = 0;
  double magnitude = 0;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const auto count = static_cast<double>(groups[group].size());
    for (const auto& person : groups[group]) means[group] += part(Profile(person.data(), levels)) / count;
    for (const auto& person : groups[group]) {
      const Profile values(person.data(), levels);
      const Profile residual = part(values) - means[group];
      for (std::size_t level = 0; level < levels; ++level) products[level] += residual[level] * residual;
      magnitude += squares_of(values);
    }
    weighted += count * means[group];
    unweighted += means[group];
    people += count;
    reciprocals += 1 / count;
  }
  AnovaStratum stratum{.of_mean = squares_of(unweighted) / reciprocals};
  for (std::size_t group = 0; group < groups.size(); ++group) {
    stratum.of_groups +=
        static_cast<double>(groups[group].size()) * squares_of(means[group] - weighted / people);
  }
  double product_squares = 0;
  for (std::size_t level = 0; level < levels; ++level) {
    stratum.of_error += products[level][level];
    product_squares += squares_of(products[level]);
  }
  if (stratum.of_error <= 1e-24 * magnitude) stratum.of_error = 0;  // Only rounding is left.
  stratum.dimensions =
      levels > 2 && stratum.of_error > 0 ? stratum.of_error * stratum.of_error / product_squares : 1;
  return stratum;
}

AnovaEffect anova_effect(double squares, double df1, double error, double df2) {
  if (df1 <= 0 || df2 <= 0 || error <= 0) return {untestable, df1, df2, untestable, untestable, untestable};
  const double f = (squares / df1) / (error / df2);
  return {f, df1, df2, f_test_p(f, df1, df2), error / df2, squares / (squares + error)};
}

}  // namespace

MixedAnova mixed_anova(std::span<const AnovaGroup> groups) {
  const auto mean = [](const Profile& values) {
    return Profile(values.sum() / static_cast<double>(values.size()), values.size());
  };
  const AnovaStratum between = anova_stratum(groups, mean);
  const AnovaStratum within =
      anova_stratum(groups, [&](const Profile& values) { return Profile(values - mean(values)); });
  const auto group_df = static_cast<double>(groups.size() - 1);
  double error_df = 0;
  for (const AnovaGroup& group : groups) error_df += static_cast<double>(group.size() - 1);
  const double dimensions = within.dimensions;
  return {anova_effect(between.of_groups, group_df, between.of_error, error_df),
          anova_effect(within.of_mean, dimensions, within.of_error, error_df * dimensions),
          anova_effect(within.of_groups, group_df * dimensions, within.of_error, error_df * dimensions)};
}

MeanOfPeople mean_of_people(const AnovaGroup& group, std::span<const double> weights) {
  Profile values(group.size());
  for (std::size_t i = 0; i < group.size(); ++i) {
    values[i] = std::inner_product(weights.begin(), weights.end(), group[i].begin(), 0.0);
  }
  const auto count = static_cast<double>(group.size());
  const double mean = values.sum() / count;
  const double squares = values.min() < values.max() ? squares_of(values - mean) : 0;
  return {mean, count, count > 1 ? squares / (count - 1) / count : untestable};
}

AnovaEffect welch_anova(std::span<const MeanOfPeople> means) {
  const auto count = static_cast<double>(means.size());
  double precision = 0;
  double centre = 0;
  for (const MeanOfPeople& group : means) {
    if (!(group.variance > 0)) return {untestable, count - 1, untestable, untestable, untestable, untestable};
    precision += 1 / group.variance;
    centre += group.mean / group.variance;
  }
  centre /= precision;
  double squares = 0;
  double lambda = 0;
  for (const MeanOfPeople& group : means) {
    squares += std::pow(group.mean - centre, 2) / group.variance;
    lambda += std::pow(1 - 1 / (group.variance * precision), 2) / (group.count - 1);
  }
  const double df2 = (count * count - 1) / (3 * lambda);
  const double f = squares / (count - 1) / (1 + 2 * (count - 2) / (3 * df2));
  return {f, count - 1, df2, f_test_p(f, count - 1, df2), untestable, untestable};
}

}  // namespace matchbench
