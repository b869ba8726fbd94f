#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/conformance/conformance.hpp"
#include "host/matcher.hpp"
#include "matchbench/metric.hpp"
#include "matchbench/rate.hpp"

namespace matchbench {
namespace {

/// Mated pairs score 1.5, 2.5, ... from half way up the non-mated ones, which score 1, 2, ...
class EvenRoc {
 public:
  EvenRoc(std::uint64_t mated, std::uint64_t non_mated)
      : roc_{sizeof(mb_roc), mated, non_mated, 0, 0, this, threshold_for, at, steps} {
    for (std::uint64_t score = non_mated / 2 + mated; steps_.size() < mated; --score) {
      steps_.push_back({static_cast<double>(score) + 0.5, 1, non_mated - std::min(score, non_mated), 0});
    }
  }
  EvenRoc(const EvenRoc&) = delete;
  EvenRoc& operator=(const EvenRoc&) = delete;
  ~EvenRoc() = default;

  const mb_roc* get() const { return &roc_; }

 private:
  static const EvenRoc& of(void* context) { return *static_cast<const EvenRoc*>(context); }

  static double threshold_for(void* context, mb_rate fmr) {
    const std::uint64_t count = of(context).roc_.non_mated;
    const std::uint64_t allowed = mb::allowed(fmr, count);
    const auto rejected = static_cast<double>(count - allowed);
    double lowest = allowed > 0 ? rejected + 1 : undefined;
    for (const mb_step& step : of(context).steps_) {
      if (step.threshold > rejected) lowest = std::fmin(lowest, step.threshold);
    }
    return lowest;
  }

  static mb_errors at(void* context, double threshold) {
    mb_errors errors{};
    for (std::uint64_t score = 1; score <= of(context).roc_.non_mated; ++score) {
      errors.false_matches += static_cast<double>(score) >= threshold ? 1 : 0;
    }
    for (const mb_step& step : of(context).steps_)
      errors.false_non_matches += step.threshold >= threshold ? 0 : 1;
    return errors;
  }

  static const mb_step* steps(void* context, std::size_t* count) {
    *count = of(context).steps_.size();
    return of(context).steps_.data();
  }

  mb_roc roc_;
  std::vector<mb_step> steps_;
};

constexpr double decision_threshold = 60;

EvenRoc sibling_roc() { return {30, 60}; }

/// Evaluates every kind of evidence at once, and checks each figure against its declaration.
std::vector<double> checked_figures(const Instance& metric, const mb_needs& needs, const EvenRoc& roc) {
  const EvenRoc other = sibling_roc();
  const std::array siblings{roc.get(), other.get()};
  const std::array<mb_search, 3> searches{
      {{9, undefined, 1, 1}, {4, undefined, 2, 1}, {undefined, 5, MB_RANK_NO_MATE, 1}}};
  const std::array scores{1.0, 2.0, 4.0, 3.0, 2.0, 1.0, 5.0, undefined, 3.0, 3.0, 1.0, 2.0};
  const std::array<std::uint32_t, 4> cohorts{0, 0, 1, 1};
  const std::array<std::uint32_t, 3> weights{1, 1, 1};
  const bool empty = roc.get()->mated == 0;
  const mb_searches lent{searches.data(), empty ? 0 : searches.size()};
  const mb_excerpt excerpt{sizeof(mb_excerpt), scores.data(), empty ? 0U : 3U, 4,
                           cohorts.data(),     weights.data()};
  const std::array<std::uint32_t, 3> ranks{1, 2, 4};
  const std::array<mb_ranking, 3> rankings{{{ranks.data(), 1}, {&ranks[1], 2}, {}}};
  const std::array<mb_quality_step, 2> steps{{{0.25, 40, 9}, {0.75, 40, 1}}};
  const mb_quality_steps qualities{steps.data(), empty ? 0 : steps.size()};
  const mb_evidence evidence{.size = sizeof(mb_evidence),
                             .roc = roc.get(),
                             .threshold_source = roc.get(),
                             .sign = 1,
                             .decision_threshold = decision_threshold,
                             .siblings = siblings.data(),
                             .sibling_count = siblings.size(),
                             .searches = lent,
                             .threshold_searches = lent,
                             .excerpt = &excerpt,
                             .rankings = rankings.data(),
                             .qualities = qualities,
                             .threshold_qualities = qualities};
  std::vector<mb_figure> figures(needs.output_count, {undefined, nullptr});
  mb_message message{};
  metric.check(metric.calls<mb_metric>().evaluate(metric.self(), &evidence, figures.data(), &message),
               message);
  std::vector<double> values;
  for (const mb_output& output : std::span(needs.outputs, needs.output_count)) {
    const auto [value, note] = figures[values.size()];
    values.push_back(value);
    Checklist::require(
        std::isnan(value) ? note != nullptr : value >= output.min && value <= output.max,
        fmt::format("`{}` is {}: out of its range, or undefined with no note", output.name, value));
  }
  return values;
}

void require_same_from_rates(const Instance& metric, const mb_needs& needs, const EvenRoc& roc,
                             std::span<const double> values) {
  const bool decides = (needs.flags & MB_NEEDS_DECISION_THRESHOLD) != 0;
  Checklist::require(needs.fmr_count + needs.threshold_count + (decides ? 1 : 0) == 1,
                     "it does not declare exactly one FMR or threshold");
  double threshold = needs.threshold_count > 0 ? *needs.thresholds : decision_threshold;
  if (needs.fmr_count > 0) threshold = mb::Roc(roc.get()).threshold_for(*needs.fmrs);
  const auto rates_of = [&](const EvenRoc& cohort) -> mb_error_rates {
    const mb::OperatingPoint point = mb::Roc(cohort.get()).at(threshold);
    return {point.fmr().value, point.fnmr().value};
  };
  const std::array cohorts{rates_of(roc), rates_of(sibling_roc())};
  std::vector<mb_figure> figures(values.size(), {undefined, nullptr});
  metric.calls<mb_metric>().from_rates(metric.self(), cohorts.data(),
                                       (needs.flags & MB_NEEDS_SIBLINGS) != 0 ? 2 : 1, figures.data());
  for (std::size_t i = 0; i < values.size(); ++i) {
    Checklist::require(
        !(std::abs(figures[i].value - values[i]) > 1e-9 * (1 + std::abs(values[i]))),
        fmt::format("`{}` is {}, and not {}", needs.outputs[i].name, figures[i].value, values[i]));
  }
}

}  // namespace

void check_metric(const PluginUse& use, Checklist& list) {
  std::optional<Instance> metric;
  mb_needs needs{sizeof(mb_needs)};
  const auto declare = [&] {
    metric.emplace(use, 0).calls<mb_metric>().needs(metric->self(), &needs);
    Checklist::require(needs.output_count > 0, "it has none");
    for (const mb_output& output : std::span(needs.outputs, needs.output_count)) {
      Checklist::require(output.name != nullptr && output.type <= MB_OUTPUT_OF_NON_MATED_SEARCHES,
                         "one has no name or an unknown type");
    }
  };
  if (!list.check("declares its outputs", declare)) return;
  const EvenRoc usual(80, 100);
  std::vector<double> first;
  const Stopwatch watch;
  if (!list.check("gives figures in their ranges", [&] { first = checked_figures(*metric, needs, usual); }))
    return;
  const double seconds = watch.seconds();
  if (metric->calls<mb_metric>().from_rates != nullptr)
    list.check("gives the same figures from the rates",
               [&] { require_same_from_rates(*metric, needs, usual, first); });
  list.survives("no mated pairs", [&] { checked_figures(*metric, needs, EvenRoc(0, 100)); });
  list.survives("no non-mated pairs", [&] { checked_figures(*metric, needs, EvenRoc(80, 0)); });
  list.survives("no pairs at all", [&] { checked_figures(*metric, needs, EvenRoc(0, 0)); });
  list.check("repeats its figures after other evidence", [&] {
    Checklist::require(same_scores(checked_figures(*metric, needs, usual), first), "it keeps state");
  });
  list.note(fmt::format("{:.3g} microseconds for 80 mated and 100 non-mated pairs", 1e6 * seconds));
}

}  // namespace matchbench
