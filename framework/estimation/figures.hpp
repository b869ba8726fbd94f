// Asking one system's metrics for their figures, on its exact ROCs and on each replicate.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "counting/counting.hpp"
#include "estimation/intervals/further_evidence.hpp"
#include "estimation/probes.hpp"
#include "matchbench/metric.hpp"
#include "model/evaluation.hpp"

namespace matchbench {

/// A cohort's errors at a metric's threshold. The spreads are set once there are intervals.
struct CohortErrors {
  std::uint32_t cohort;
  mb_errors errors;
  FalseMatchSpread false_matches;
  MissSpread misses;
};

/// One metric in one cohort, or across the cohorts of one grouping.
struct Measurement {
  const Metric* metric;
  std::uint32_t cohort, source;
  const Division* across = nullptr;
  std::vector<Figure> figures;  ///< One for each output.
  /// If the metric reads one threshold and nothing else: of its cohort, or of each one that it is across.
  std::vector<CohortErrors> at_threshold;
};

/// Where a thread builds the evidence about probes.
struct EvidenceScratch {
  std::vector<CohortSearches::Scratch> searches;  ///< By cohort.
  std::vector<std::uint32_t> probe_weights;
  std::vector<const mb_roc*> siblings;
  std::vector<mb_figure> figures;
  FurtherEvidence::Scratch further;
};

class Figures {
 public:
  Figures(const Cohorts& cohorts, Counted& counted);

  Counted& counted() const { return *counted_; }
  /// Those about one cohort stand together.
  std::span<Measurement> measurements() { return measurements_; }
  /// Of one of the system's metrics.
  const MetricInfo& info(const Metric& metric) const { return infos_.at(&metric); }
  std::string cohort_name(const Measurement& measurement) const;
  /// Only if the system's metrics read searches.
  const CohortSearches& searches(std::uint32_t cohort) const { return searches_[cohort]; }
  std::vector<Dataset>& series() { return series_; }

  /// Sets every figure's value. They are right once this makes no ROC ask for a recount.
  void evaluate();

  /// `rocs` are by cohort. The result lives in `scratch`.
  std::span<const mb_figure> measure(const Measurement& measurement, std::span<const mb_roc> rocs,
                                     const SubjectWeights& weights, EvidenceScratch& scratch,
                                     std::vector<Dataset>* series = nullptr) const;

 private:
  bool concerns(const Metric& metric, std::uint32_t cohort) const;
  void count_at_threshold(Measurement& measurement, std::span<const mb_roc> rocs) const;

  const Cohorts* cohorts_;
  Counted* counted_;
  std::vector<Measurement> measurements_;
  std::map<const Metric*, MetricInfo> infos_;
  std::vector<CohortSearches> searches_;
  std::vector<std::optional<Excerpt>> excerpts_;
  FurtherEvidence further_;
  std::vector<Dataset> series_;
};

}  // namespace matchbench
