// A metric plugin as the experiment uses it.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "experiment/experiment.hpp"

namespace matchbench {

/// Curves' bands and excerpts cost much for each replicate, and this many give a width to within 5%.
inline constexpr std::uint32_t few_replicates = 192;

class Metric {
 public:
  Metric(MetricSpec spec, std::uint64_t seed);

  const MetricSpec& spec() const { return spec_; }
  const mb_needs& needs() const { return needs_; }
  bool wants(std::uint32_t flags) const { return (needs_.flags & flags) != 0; }
  std::span<const mb_output> outputs() const { return {needs_.outputs, needs_.output_count}; }
  std::span<const mb_rate> fmrs() const { return {needs_.fmrs, needs_.fmr_count}; }
  bool applies_to(const std::string& system) const;
  bool gives_fmr() const;
  /// Whether it gives an FMR at a threshold that all cohorts share.
  bool fills_fmr_matrix() const;
  /// How many of the experiment's replicates it is run on.
  std::uint32_t replicates(std::uint32_t all) const {
    return wants(MB_NEEDS_EXCERPT) ? std::min(all, few_replicates) : all;
  }
  MetricInfo info() const;

  /// Only with MB_NEEDS_MEANS.
  void transform(bool mated, std::span<double> scores) const;
  void evaluate(const mb_evidence& evidence, std::span<mb_figure> figures) const;
  bool follows_from_rates() const { return instance_.calls<mb_metric>().from_rates != nullptr; }
  /// Only if it `follows_from_rates`.
  void from_rates(std::span<const mb_error_rates> cohorts, std::span<mb_figure> figures) const;

 private:
  MetricSpec spec_;
  Instance instance_;
  mb_needs needs_{};
};

}  // namespace matchbench
