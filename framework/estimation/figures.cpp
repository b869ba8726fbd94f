#include "estimation/figures.hpp"

#include <algorithm>
#include <cmath>

namespace matchbench {
namespace {

void record_series(void* context, const char* name, const double* x, const double* y, std::size_t count) {
  static_cast<std::vector<Dataset>*>(context)->push_back(
      {"series", {{"name", name}}, {{"x", {x, x + count}}, {"y", {y, y + count}}}});
}

}  // namespace

Figures::Figures(const Cohorts& cohorts, Counted& counted)
    : cohorts_(&cohorts), counted_(&counted), further_(cohorts, counted) {
  const auto& metrics = counted.needs.metrics;
  const auto count = static_cast<std::uint32_t>(cohorts.cohorts().size());
  for (const Metric* metric : metrics) infos_.emplace(metric, metric->info());
  const auto pose = [&](const Metric* metric, std::uint32_t cohort, const Division* across) {
    measurements_.push_back({metric, cohort, threshold_cohort(*metric, cohorts, cohort), across,
                             std::vector<Figure>(metric->outputs().size())});
  };
  for (std::uint32_t cohort = 0; cohort < count; ++cohort) {
    for (const Metric* metric : metrics) {
      if (concerns(*metric, cohort)) pose(metric, cohort, nullptr);
    }
  }
  for (const auto& division : cohorts.divisions()) {
    if (division.crossed || division.grouping.attributes().empty()) continue;
    for (const Metric* metric : metrics) {
      if (metric->wants(MB_NEEDS_SIBLINGS)) pose(metric, Cohorts::all, &division);
    }
  }

  const bool excerpts =
      std::ranges::any_of(metrics, [](const Metric* metric) { return metric->wants(MB_NEEDS_EXCERPT); });
  if (!excerpts && !counted.needs.searches) return;
  const auto probes = probes_by_cohort(cohorts);
  for (std::uint32_t cohort = 0; counted.needs.searches && cohort < count; ++cohort) {
    searches_.emplace_back(cohorts.roster(), counted.searches, probes[cohort]);
  }
  excerpts_.resize(count);
  for (const auto& measurement : measurements_) {
    auto& excerpt = excerpts_[measurement.cohort];
    if (measurement.metric->wants(MB_NEEDS_EXCERPT) && !excerpt) {
      excerpt.emplace(cohorts, measurement.cohort, probes[measurement.cohort], *counted.system);
    }
  }
}

bool Figures::concerns(const Metric& metric, std::uint32_t cohort) const {
  const Division& division = cohorts_->divisions()[cohorts_->cohorts()[cohort].division];
  if (division.crossed) return metric.fills_fmr_matrix();
  const bool has_probes = division.role == evaluated && !division.grouping.looks_at_reference_alone();
  return !metric.wants(MB_NEEDS_SIBLINGS) &&
         (has_probes || !metric.wants(MB_NEEDS_SEARCHES | MB_NEEDS_EXCERPT));
}

std::string Figures::cohort_name(const Measurement& measurement) const {
  return measurement.across != nullptr ? measurement.across->grouping.name()
                                       : cohorts_->cohorts()[measurement.cohort].name;
}

std::span<const mb_figure> Figures::measure(const Measurement& measurement, std::span<const mb_roc> rocs,
                                            const SubjectWeights& weights, EvidenceScratch& scratch,
                                            std::vector<Dataset>* series) const {
  const Metric& metric = *measurement.metric;
  mb_evidence evidence{.size = sizeof(mb_evidence),
                       .roc = &rocs[measurement.cohort],
                       .threshold_source = &rocs[measurement.source],
                       .sign = counted_->system->sign,
                       .decision_threshold = counted_->system->decision_threshold,
                       .series = series != nullptr ? record_series : nullptr,
                       .series_context = series};
  if (measurement.across != nullptr) {
    scratch.siblings.clear();
    for (const auto& roc : rocs.subspan(measurement.across->first, measurement.across->count))
      scratch.siblings.push_back(&roc);
    evidence.siblings = scratch.siblings.data();
    evidence.sibling_count = scratch.siblings.size();
  }
  if (metric.wants(MB_NEEDS_SEARCHES)) {
    scratch.searches.resize(rocs.size());
    evidence.searches = searches_[measurement.cohort].evidence(weights, scratch.searches[measurement.cohort]);
    evidence.threshold_searches =
        searches_[measurement.source].evidence(weights, scratch.searches[measurement.source]);
  }
  if (metric.wants(MB_NEEDS_RANKINGS))
    further_.add_rankings(evidence, searches_[measurement.cohort].probes(), weights, scratch.further);
  further_.add_pair_evidence(evidence, metric, measurement.cohort, measurement.source, weights,
                             scratch.further);
  mb_excerpt excerpt{};
  if (metric.wants(MB_NEEDS_EXCERPT)) {
    if (const auto& held = excerpts_[measurement.cohort])
      excerpt = held->evidence(weights, scratch.probe_weights);
    evidence.excerpt = &excerpt;
  }
  scratch.figures.resize(measurement.figures.size());
  metric.evaluate(evidence, scratch.figures);
  return scratch.figures;
}

void Figures::count_at_threshold(Measurement& measurement, std::span<const mb_roc> rocs) const {
  const Metric& metric = *measurement.metric;
  const mb_needs& needs = metric.needs();
  const bool decides = metric.wants(MB_NEEDS_DECISION_THRESHOLD);
  const mb::Roc source(&rocs[measurement.source]);
  measurement.at_threshold.clear();
  if (metric.wants(~std::uint32_t{MB_NEEDS_SIBLINGS | MB_NEEDS_DECISION_THRESHOLD}) ||
      needs.fmr_count + needs.threshold_count + (decides ? 1 : 0) != 1 ||
      (needs.fmr_count > 0 && source.non_mated() == 0))
    return;
  double threshold = counted_->system->decision_threshold;
  if (!decides) threshold = needs.fmr_count > 0 ? source.threshold_for(*needs.fmrs) : *needs.thresholds;
  const Division* across = measurement.across;
  const std::uint32_t first = across != nullptr ? across->first : measurement.cohort;
  for (auto cohort = first; cohort < first + (across != nullptr ? across->count : 1); ++cohort)
    measurement.at_threshold.push_back({cohort, rocs[cohort].at(rocs[cohort].context, threshold)});
}

void Figures::evaluate() {
  std::vector<mb_roc> rocs;
  for (auto& roc : counted_->rocs) rocs.push_back(roc_view(roc));
  EvidenceScratch scratch;
  series_.clear();
  for (auto& measurement : measurements_) {
    const std::size_t earlier = series_.size();
    const auto answers = measure(measurement, rocs, {}, scratch, &series_);
    for (std::size_t output = 0; output < answers.size(); ++output) {
      const mb_figure answer = answers[output];
      const char* reason = std::isnan(answer.value) ? "the metric gave no value" : "";
      measurement.figures[output] = {
          {.value = answer.value, .note = answer.note != nullptr ? answer.note : reason}};
    }
    count_at_threshold(measurement, rocs);
    for (auto& series : std::span(series_).subspan(earlier)) {
      series.keys.insert({{"system", counted_->system->name},
                          {"cohort", cohort_name(measurement)},
                          {"metric", measurement.metric->spec().name}});
    }
  }
}

}  // namespace matchbench
