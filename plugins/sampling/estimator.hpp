// The weighted (Hajek) mean of a sample drawn in strata and stages, with a linearised standard error
// and a finite-population correction at each stage. It agrees with svymean in R's survey.
#pragma once

#include <numeric>

#include "goal.hpp"

namespace sampling {

class Estimator {
 public:
  explicit Estimator(const mb::Population& collected)
      : collected_(collected), units_(collected.units), order_(units_.size()) {
    std::iota(order_.begin(), order_.end(), 0U);
    std::ranges::sort(order_, [&](std::uint32_t a, std::uint32_t b) {
      for (std::size_t level = 0; level <= units_.stage_count(); ++level) {
        if (key(level, a) != key(level, b)) return key(level, a) < key(level, b);
      }
      return a < b;
    });
  }

  mb::Estimate estimate(const mb::Findings& findings) {
    const double weight = sum([](double /*value*/) { return 1; });
    const double total = sum([](double value) { return value; });
    const double mean = total / weight;
    const double variance = variance_about(mean) / square(weight);
    const std::string note =
        cautious_ ? "some strata or clusters have one sampled unit, so the standard error errs high" : "";
    findings.of_all("degrees_of_freedom", degrees_of_freedom(), note);

    bool finite = true;
    for (std::size_t stage = 0; stage < units_.stage_count(); ++stage) {
      finite =
          finite && std::ranges::all_of(units_.drawn_from(stage), [](double n) { return std::isfinite(n); });
    }
    const auto count = static_cast<double>(std::ranges::count_if(order_, in_domain()));
    const double spread =
        sum([&](double value) { return square(value - mean); }) / weight * count / (count - 1);
    const double simple = spread * (1 / count - (finite ? 1 / weight : 0));
    if (simple > 0) findings.of_all("design_effect", variance / simple);
    if (finite) {
      findings.of_all("total", total);
      findings.of_all("total_standard_error", std::sqrt(variance_about(0)));
    }
    return {mean, std::sqrt(variance), degrees_of_freedom()};
  }

 private:
  using Rows = std::span<const std::uint32_t>;

  struct InDomain {
    const mb::Units* units;
    bool operator()(std::uint32_t unit) const { return units->in_domain(unit); }
  };
  InDomain in_domain() const { return {&units_}; }

  /// Level 0 is the stratum, and level s + 1 the cluster at stage s.
  std::uint32_t key(std::size_t level, std::uint32_t unit) const {
    return level == 0 ? units_.strata()[unit] : units_.clusters(level - 1)[unit];
  }

  std::vector<Rows> split(Rows rows, std::size_t level) const {
    std::vector<Rows> groups;
    for (std::size_t start = 0, end = 0; start < rows.size(); start = end) {
      while (end < rows.size() && key(level, rows[end]) == key(level, rows[start])) ++end;
      groups.push_back(rows.subspan(start, end - start));
    }
    return groups;
  }

  template <class Term>
  double sum(const Term& term, Rows rows) const {
    double total = 0;
    for (const auto unit : rows) {
      if (units_.in_domain(unit)) total += units_.weights()[unit] * term(units_.values()[unit]);
    }
    return total;
  }
  template <class Term>
  double sum(const Term& term) const {
    return sum(term, order_);
  }

  /// First-stage clusters less strata, counting those that reach into the domain.
  double degrees_of_freedom() const {
    double freedom = 0;
    for (const Rows stratum : split(order_, 0)) {
      const auto reached = std::ranges::count_if(
          split(stratum, 1), [&](Rows cluster) { return std::ranges::any_of(cluster, in_domain()); });
      freedom += std::max(0.0, static_cast<double>(reached) - 1);
    }
    return freedom;
  }

  /// The variance of the weighted total of value - `centre`.
  double variance_about(double centre) {
    double total = 0;
    for (const Rows stratum : split(order_, 0)) {
      double variance = variance_within(stratum, 0, centre);
      if (std::isnan(variance) && std::isinf(units_.drawn_from(0)[stratum.front()])) {
        // A list may hold only one of a kind. It is measured from the overall mean, as R's `adjust` does.
        variance = square(sum([&](double value) { return value - centre; }, stratum));
        cautious_ = true;
      }
      if (std::isnan(variance)) {
        throw mb::Refusal(named(collected_.strata[key(0, stratum.front())]) +
                          " has one sampled cluster, so its variance is unknown; sample a second, or merge "
                          "it with a similar stratum");
      }
      total += variance;
    }
    return total;
  }

  /// NaN if only one of several clusters was drawn. The stage above then goes without its correction,
  /// which covers the variance of all later stages and a little more.
  // NOLINTNEXTLINE(misc-no-recursion): one level for each stage
  double variance_within(Rows rows, std::size_t stage, double centre) {
    if (stage == units_.stage_count()) return 0;
    const auto residual = [&](double value) { return value - centre; };
    const std::vector<Rows> clusters = split(rows, stage + 1);
    const auto count = static_cast<double>(clusters.size());
    const double fraction = count / units_.drawn_from(stage)[rows.front()];
    if (count == 1 && fraction < 1) return mb::nan;
    const double average = sum(residual, rows) / count;
    double between = 0;
    double later = 0;
    for (const Rows cluster : clusters) {
      if (count > 1) between += square(sum(residual, cluster) - average) * count / (count - 1);
      if (fraction > 0) later += variance_within(cluster, stage + 1, centre);
    }
    if (!std::isnan(later) || count == 1) return (1 - fraction) * between + fraction * later;
    cautious_ = true;
    return between;
  }

  const mb::Population& collected_;
  const mb::Units& units_;
  std::vector<std::uint32_t> order_;
  bool cautious_ = false;
};

inline constexpr std::array<mb::DesignOutput, 4> estimate_outputs{
    {{"degrees_of_freedom", "degrees of freedom", MB_DESIGN_UNIT_COUNT},
     {"design_effect", "design effect", MB_DESIGN_UNIT_PLAIN},
     {"total", "total in the population", MB_DESIGN_UNIT_PLAIN},
     {"total_standard_error", "standard error of the total", MB_DESIGN_UNIT_PLAIN}}};

/// Gives a design its `estimate`.
struct Estimating {
  static mb::Estimate estimate(const mb::Population& collected, const mb::Findings& findings) {
    return Estimator(collected).estimate(findings);
  }
};

}  // namespace sampling
