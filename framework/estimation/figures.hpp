// Asking one system's metrics for their figures, on its exact ROCs and on each replicate.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counting/counting.hpp"
#include "estimation/probes.hpp"
#include "matchbench/metric.hpp"
#include "model/evaluation.hpp"

namespace matchbench {

/// One metric in one cohort, or across the cohorts of one grouping.
struct Measurement {
  const Metric* metric;
  std::uint32_t cohort, source;
  const Division* across = nullptr;
  std::vector<Figure> figures;  ///< One for each output.
  std::vector<Figure> rates;    ///< What a gap across cohorts is made of; see gap_bounds.hpp.
  /// If the metric sets a threshold for an FMR: that threshold, and the cohort's FMR with it held there.
  /// Setting it again pins each replicate's FMR to the target, which a deployed threshold is not.
  double threshold = undefined;
  Figure deployed_fmr;

  double fmr_at_threshold(std::span<const mb_roc> rocs) const {
    return mb::Roc(&rocs[cohort]).at(threshold).fmr().value;
  }
};

/// Where a thread builds the evidence about probes.
struct EvidenceScratch {
  std::vector<CohortSearches::Scratch> searches;  ///< By cohort.
  std::vector<std::uint32_t> probe_weights;
  std::vector<const mb_roc*> siblings;
  std::vector<mb_figure> figures;
};

class Figures {
 public:
  Figures(const Cohorts& cohorts, Counted& counted);

  Counted& counted() const { return *counted_; }
  /// Those about one cohort stand together.
  std::span<Measurement> measurements() { return measurements_; }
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

  const Cohorts* cohorts_;
  Counted* counted_;
  std::vector<Measurement> measurements_;
  std::vector<CohortSearches> searches_;
  std::vector<std::optional<Excerpt>> excerpts_;
  std::vector<Dataset> series_;
};

}  // namespace matchbench
