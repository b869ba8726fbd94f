// Look-ups into results, for the summary, the page and the figures.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/lists.hpp"
#include "base/results/results.hpp"
#include "matchbench/abi.h"

namespace matchbench {

/// One output of one metric.
struct Measure {
  const MetricInfo* metric = nullptr;
  const OutputInfo* output = nullptr;

  bool operator==(const Measure&) const = default;
};

/// A metric's first rate with this `role` among trials of `type`; its `metric` is null if it has none.
Measure rate_of(const MetricInfo& metric, std::uint32_t type, OutputRole role);
inline Measure fmr_of(const MetricInfo& metric) {
  return rate_of(metric, MB_OUTPUT_OF_NON_MATED, OutputRole::error_rate);
}
inline Measure fnmr_of(const MetricInfo& metric) {
  return rate_of(metric, MB_OUTPUT_OF_MATED, OutputRole::error_rate);
}
/// The output that holds a metric's threshold, likewise.
Measure threshold_output(const MetricInfo& metric);
bool is_fmr(Measure measure);
bool is_fnmr(Measure measure);

class ResultsView {
 public:
  explicit ResultsView(const Results& results);

  [[nodiscard]] const Results& results() const { return results_; }
  /// Those that a metric was asked of, in the experiment's order.
  [[nodiscard]] const std::vector<std::string>& systems() const { return systems_; }
  /// `all`, then the cohorts of every grouping that is charted.
  [[nodiscard]] const std::vector<std::string>& cohorts() const { return cohorts_; }
  /// What each metric is read for: its first ranked output, and at a shared threshold its FMR too.
  [[nodiscard]] const std::vector<Measure>& measures() const { return measures_; }
  /// The measures that get charts, the operating point's first. Of metrics that differ only in their
  /// target FMR, the one nearest to the operating point stands for all.
  [[nodiscard]] const std::vector<Measure>& featured() const { return featured_; }

  /// The user's words for an entry of `section`; they are empty if there are none.
  [[nodiscard]] Caption caption(std::string_view section, const std::string& name) const;
  /// Its title, or else its name.
  [[nodiscard]] std::string title(std::string_view section, const std::string& name) const;

  /// Null if there is no such row.
  [[nodiscard]] const Estimate* find(std::string_view system, std::string_view cohort,
                                     std::string_view metric, std::string_view output) const;
  [[nodiscard]] const Estimate* find(std::string_view system, std::string_view cohort, Measure measure) const;
  /// NaN if there is no such row.
  [[nodiscard]] double value(std::string_view system, std::string_view cohort, std::string_view metric,
                             std::string_view output) const;
  [[nodiscard]] double value(std::string_view system, std::string_view cohort, Measure measure) const;
  /// Its `metric` is null if there is none.
  [[nodiscard]] Measure measure(std::string_view metric, std::string_view output) const;

  /// The datasets of a kind that have all of `keys`.
  [[nodiscard]] std::vector<const Dataset*> datasets(std::string_view kind,
                                                     const Properties& keys = {}) const;

 private:
  void choose_featured();

  using RowKey = std::array<std::string_view, 4>;
  struct RowHash {
    std::size_t operator()(const RowKey& key) const;
  };

  const Results& results_;
  std::unordered_map<RowKey, const Estimate*, RowHash> rows_;
  std::vector<std::string> systems_, cohorts_;
  std::vector<Measure> measures_, featured_;
};

/// Whether its cohorts get curves and dots. Those of an FMR matrix and of single raters are too many.
bool is_charted(const GroupingInfo& grouping);
/// An FMR over the pairs that lie within any one cohort of a grouping, with its counts.
struct PooledRate {
  Estimate estimate;
  double errors, trials;
};
/// There is none if `grouping` is not the name of one.
std::optional<PooledRate> pooled_rate(const ResultsView& view, const std::string& system,
                                      const std::string& grouping, Measure measure);
/// `name` is one of the results' systems.
const SystemInfo& system_info(const ResultsView& view, const std::string& name);
/// Fusions are usually what a study is about.
std::vector<std::string> fusions_first(const ResultsView& view);

/// A row of one comparison or design, whose place is a term or a stratum.
struct LongRow {
  std::string place, output;
  const Estimate* estimate;
};
using LongRows = std::vector<LongRow>;

/// Undefined if it is absent.
Estimate long_estimate(const LongRows& rows, std::string_view place, std::string_view output);

}  // namespace matchbench
