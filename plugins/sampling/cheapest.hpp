// The exact integer optimum where strata differ in cost, by branch and bound.
//
// With unequal costs the problem is a knapsack, and the sequence of allocation.hpp may overshoot by up to
// one unit's cost. It does minimise variance + price x cost in each stratum, so a better allocation can
// exceed that minimum by no more than the overshoot, which confines the search.
#pragma once

#include "allocation.hpp"

namespace sampling {

class CheapestSearch {
 public:
  /// `start` and `price` come from `allocate_for`, for a bound or a budget.
  CheapestSearch(std::span<const Part> parts, const Goal& goal, const Allocation& start, double price)
      : parts_(parts), goal_(goal), start_(start), price_(price), best_(start), sizes_(start.sizes) {
    if (price > 0) visit(0, 0, 0, 0);
  }

  const Allocation& best() const { return best_; }
  /// False if the search was cut short, as it is with many large strata.
  bool proven() const { return steps_left_ > 0; }

 private:
  bool bounded() const { return goal_.kind == Goal::Kind::bound; }

  double slack() const {
    const double variance = bounded() ? goal_.allowed_variance() : best_.variance;
    const double cost = bounded() ? best_.cost : goal_.amount;
    return variance - start_.variance + price_ * (cost - start_.cost);
  }

  // NOLINTNEXTLINE(misc-no-recursion): one level for each stratum
  void visit(std::size_t k, double excess, double variance, double cost) {
    if (k + 1 == parts_.size()) return complete(variance, cost);
    const Part& part = parts_[k];
    const double centre = start_.sizes[k];
    for (const double direction : {1.0, -1.0}) {
      double size = direction > 0 ? centre : centre - 1;
      while (size >= part.least() && size <= part.most() && --steps_left_ > 0) {
        const double own = part.variance(size) - part.variance(centre) + price_ * part.cost * (size - centre);
        if (excess + own > slack()) break;
        sizes_[k] = size;
        visit(k + 1, excess + own, variance + part.variance(size), cost + part.cost * size);
        size += direction;
      }
    }
  }

  /// The last stratum takes what the others leave.
  void complete(double variance, double cost) {
    const Part& part = parts_.back();
    const double room = goal_.allowed_variance() - variance + part.between / part.units;
    if (bounded() && room <= 0) return;
    const double wanted =
        bounded() ? round_up(part.spread() / room) : std::floor((goal_.amount - cost) / part.cost + 1e-9);
    const double size = std::clamp(wanted, part.least(), part.most());
    if (bounded() ? cost + part.cost * size >= best_.cost : variance + part.variance(size) >= best_.variance)
      return;
    sizes_.back() = size;
    if (Allocation found = allocation_of(parts_, sizes_); meets(found, goal_)) best_ = std::move(found);
  }

  std::span<const Part> parts_;
  Goal goal_;
  Allocation start_;
  double price_;
  Allocation best_;
  std::vector<double> sizes_;
  std::int64_t steps_left_ = 2'000'000;
};

}  // namespace sampling
