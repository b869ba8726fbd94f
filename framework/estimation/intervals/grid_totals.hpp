// Each replicate's weight of all the non-mated pairs of a grid's cohorts, in closed form.
#pragma once

#include <span>
#include <vector>

#include "protocol/cohorts.hpp"
#include "stats/weight_kernels.hpp"

namespace matchbench {

/// A block of rows by columns weighs the product of its sides' weights, less its cells of one subject.
class GridTotals {
 public:
  /// `units` are by the roster's subject numbers.
  GridTotals(const Cohorts& cohorts, std::span<const std::uint32_t> units);

  /// By cohort.
  std::vector<WeightSums> operator()(const UnitWeights* weights) const;

 private:
  using Members = std::vector<CountedUnit>;
  struct Classes {
    std::vector<Members> rows, columns;
  };

  const Cohorts* cohorts_;
  std::vector<Classes> classes_;   ///< By division.
  std::vector<Members> overlaps_;  ///< By cohort.
};

}  // namespace matchbench
