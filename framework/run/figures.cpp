#include "run/figures.hpp"

#include <algorithm>

#include "run/gap_bounds.hpp"

namespace matchbench {
namespace {

void record_series(void* context, const char* name, const double* x, const double* y, std::size_t count) {
  static_cast<std::vector<Dataset>*>(context)->push_back(
      {"series", {{"name", name}}, {{"x", {x, x + count}}, {"y", {y, y + count}}}});
}

}  // namespace

Figures::Figures(const Cohorts& cohorts, Counted& counted) : cohorts_(&cohorts), counted_(&counted) {
  const auto& metrics = counted.demand.metrics;
  const auto count = static_cast<std::uint32_t>(cohorts.cohorts().size());
  const auto pose = [&](const Metric* metric, std::uint32_t cohort, const Division* across) {
    questions_.push_back({metric, cohort, threshold_cohort(*metric, cohorts, cohort), across,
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
  if (!excerpts && !counted.demand.searches) return;
  const auto probes = probes_by_cohort(cohorts);
  for (std::uint32_t cohort = 0; counted.demand.searches && cohort < count; ++cohort) {
    searches_.emplace_back(cohorts.roster(), counted.searches, probes[cohort]);
  }
  excerpts_.resize(count);
  for (const auto& question : questions_) {
    auto& excerpt = excerpts_[question.cohort];
    if (question.metric->wants(MB_NEEDS_EXCERPT) && !excerpt) {
      excerpt.emplace(cohorts, question.cohort, probes[question.cohort], *counted.system);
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

std::string Figures::cohort_name(const Question& question) const {
  return question.across != nullptr ? question.across->grouping.name()
                                    : cohorts_->cohorts()[question.cohort].name;
}

std::span<const mb_figure> Figures::ask(const Question& question, std::span<const mb_roc> rocs,
                                        const SubjectWeights& weights, EvidenceRoom& room,
                                        std::vector<Dataset>* series) const {
  const Metric& metric = *question.metric;
  mb_evidence evidence{.size = sizeof(mb_evidence),
                       .roc = &rocs[question.cohort],
                       .threshold_source = &rocs[question.source],
                       .sign = counted_->system->sign,
                       .decision_threshold = counted_->system->decision_threshold,
                       .series = series != nullptr ? record_series : nullptr,
                       .series_context = series};
  if (question.across != nullptr) {
    room.siblings.clear();
    for (const auto& roc : rocs.subspan(question.across->first, question.across->count))
      room.siblings.push_back(&roc);
    evidence.siblings = room.siblings.data();
    evidence.sibling_count = room.siblings.size();
  }
  if (metric.wants(MB_NEEDS_SEARCHES)) {
    room.searches.resize(rocs.size());
    evidence.searches = searches_[question.cohort].evidence(weights, room.searches[question.cohort]);
    evidence.threshold_searches =
        searches_[question.source].evidence(weights, room.searches[question.source]);
  }
  mb_excerpt excerpt{};
  if (metric.wants(MB_NEEDS_EXCERPT)) {
    if (const auto& held = excerpts_[question.cohort]) excerpt = held->evidence(weights, room.probe_weights);
    evidence.excerpt = &excerpt;
  }
  room.figures.resize(question.figures.size());
  metric.evaluate(evidence, room.figures);
  return room.figures;
}

void Figures::evaluate() {
  std::vector<mb_roc> rocs;
  for (auto& roc : counted_->rocs) rocs.push_back(roc_view(roc));
  EvidenceRoom room;
  series_.clear();
  for (auto& question : questions_) {
    const std::size_t earlier = series_.size();
    const auto answers = ask(question, rocs, {}, room, &series_);
    for (std::size_t output = 0; output < answers.size(); ++output) {
      const mb_figure answer = answers[output];
      const char* reason = std::isnan(answer.value) ? "the metric gave no value" : "";
      question.figures[output] = {
          {.value = answer.value, .note = answer.note != nullptr ? answer.note : reason}};
    }
    if (question.metric->fmrs().size() == 1 && question.metric->gives_fmr()) {
      const mb_roc& source = rocs[question.source];
      question.threshold = source.threshold_for(source.context, question.metric->fmrs()[0]);
      question.deployed_fmr = {{question.fmr_at_threshold(rocs)}};
    }
    question.rates.clear();
    for (const double rate : sibling_rates(question, rocs)) question.rates.push_back({{rate}});
    for (auto& series : std::span(series_).subspan(earlier)) {
      series.keys.insert({{"system", counted_->system->name},
                          {"cohort", cohort_name(question)},
                          {"metric", question.metric->spec().name}});
    }
  }
}

}  // namespace matchbench
