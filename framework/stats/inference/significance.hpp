// P-values, the permutation test and Holm's correction.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace matchbench {

/// Two-sided, for a standard normal statistic.
double normal_p(double z);

/// The upper tail of F. With `df1` 1 and `f` the square of t, it is the two-sided p of Student's test.
double f_test_p(double f, double df1, double df2);

/// Holm's adjusted p-values, in the order given; a NaN is no test. The family also holds `unlisted`
/// further tests, which are taken to have p = 1.
std::vector<double> holm(std::span<const double> p, double unlisted = 0);

struct PermutationTest {
  double difference = 0;  ///< The first group's mean minus the second's.
  std::uint64_t relabelings = 0;
  std::uint64_t as_extreme = 0;  ///< In either direction, the observed labelling included.
  bool exact = true;             ///< False where there are too many to list, so `seed` drew a million.
};

/// The first `first_group` of the values against the rest. Neither group is empty.
PermutationTest permutation_test(std::span<const double> values, std::size_t first_group, std::uint64_t seed);

}  // namespace matchbench
