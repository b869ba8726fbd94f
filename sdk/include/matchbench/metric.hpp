// Writing a metric in C++. SPDX-License-Identifier: Apache-2.0
//
// A metric is a class with `evaluate(const mb::Evidence&) const`, which returns one of:
//   - an `mb::OperatingPoint`, or another type with a static `outputs` and `figures()`;
//   - an `mb::Figure` or a `std::array` of them, one for each of the class's static `outputs`.
// Where the options decide the outputs, list them in `needs()` and fill them in
// `void evaluate(const mb::Evidence&, std::span<mb::Figure>) const`.
// An optional `describe(const mb::Describer&) const` gives the report its words and axes.
// With MB_NEEDS_MEANS it has `transform(bool mated, std::span<double> scores) const`, which must not throw.
// An optional `from_rates(std::span<const mb::ErrorRates>) const` returns what `evaluate` would for those
// rates, and must not throw either; see mb_metric.
//
// `evaluate` runs once for each bootstrap replicate, from many threads: keep no state and allocate nothing.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include "matchbench/description.hpp"
#include "matchbench/plugin.hpp"

namespace mb {

/// One output's value. A note must live as long as the metric.
struct Figure : mb_figure {
  // NOLINTNEXTLINE(google-explicit-constructor): a plain number is a figure.
  constexpr Figure(double number = nan, const char* remark = nullptr) : mb_figure{number, remark} {}
};

constexpr Figure undefined(const char* reason) { return {nan, reason}; }

/// `part / whole`, or undefined for `reason` if there is no whole.
constexpr Figure share(std::uint64_t part, std::uint64_t whole, const char* reason) {
  return whole == 0 ? undefined(reason) : Figure(static_cast<double>(part) / static_cast<double>(whole));
}

inline constexpr const char* no_mated_pairs = "no mated pairs";
inline constexpr const char* no_non_mated_pairs = "no non-mated pairs";

using ErrorRates = mb_error_rates;

enum class Better : std::int32_t { lower = -1, neither = 0, higher = 1 };

constexpr mb_output count_output(const char* name) { return {name, MB_OUTPUT_COUNT, 0, 0, infinity}; }
constexpr mb_output number_output(const char* name, Better better = Better::neither, double min = -infinity,
                                  double max = infinity) {
  return {name, MB_OUTPUT_NUMBER, static_cast<std::int32_t>(better), min, max};
}
constexpr mb_output ratio_output(const char* name, Better better = Better::neither, double min = 0) {
  return {name, MB_OUTPUT_RATIO, static_cast<std::int32_t>(better), min, infinity};
}
/// `of` is one of the MB_OUTPUT_OF_ constants.
constexpr mb_output proportion_output(const char* name, std::uint32_t of, Better better = Better::neither) {
  return {name, of, static_cast<std::int32_t>(better), 0, 1};
}

/// The errors at one threshold.
struct OperatingPoint {
  static constexpr std::array outputs{proportion_output("fnmr", MB_OUTPUT_OF_MATED, Better::lower),
                                      proportion_output("tmr", MB_OUTPUT_OF_MATED),
                                      proportion_output("fmr", MB_OUTPUT_OF_NON_MATED),
                                      mb_output{"threshold", MB_OUTPUT_COUNT, 0, -infinity, infinity},
                                      count_output("false_non_matches"),
                                      count_output("false_matches")};

  static void describe(const Describer& about) {
    about.heading("errors");
    describe_outputs(about);
  }
  static void describe_outputs(const Describer& about) {
    about.output({.name = "fnmr",
                  .label = "FNMR",
                  .long_label = "false non-match rate",
                  .meaning = "how often two samples of the same person are rejected",
                  .role = Role::error_rate,
                  .events = "false_non_matches"});
    about.output({.name = "tmr",
                  .label = "TAR",
                  .long_label = "true accept rate",
                  .meaning = "how often two samples of the same person are accepted, which is 1 − FNMR",
                  .role = Role::success_rate});
    about.output({.name = "fmr",
                  .label = "FMR",
                  .long_label = "false match rate",
                  .meaning = "how often samples of two different people are accepted",
                  .role = Role::error_rate,
                  .events = "false_matches"});
    about.output({.name = "threshold", .role = Role::threshold});
    about.output({.name = "false_non_matches", .label = "false non-matches"});
  }

  double threshold = nan;
  std::uint64_t false_matches = 0, false_non_matches = 0;
  std::uint64_t mated = 0, non_mated = 0;
  const char* why_undefined = nullptr;  ///< Set if there is no such point.

  constexpr Figure fmr() const { return rate(false_matches, non_mated, no_non_mated_pairs); }
  constexpr Figure fnmr() const { return rate(false_non_matches, mated, no_mated_pairs); }
  constexpr Figure tmr() const { return rate(mated - false_non_matches, mated, no_mated_pairs); }
  /// Null if both rates are defined; otherwise the reason.
  constexpr const char* incomplete() const { return fnmr().note != nullptr ? fnmr().note : fmr().note; }

  std::array<Figure, outputs.size()> figures() const {
    std::array<Figure, outputs.size()> all{
        fnmr(),
        tmr(),
        fmr(),
        std::isnan(threshold) ? undefined("nothing is accepted") : threshold,
        static_cast<double>(false_non_matches),
        static_cast<double>(false_matches)};
    if (why_undefined != nullptr) all.fill(undefined(why_undefined));
    return all;
  }

 private:
  constexpr Figure rate(std::uint64_t part, std::uint64_t whole, const char* reason) const {
    return why_undefined != nullptr ? undefined(why_undefined) : share(part, whole, reason);
  }
};

/// One system's errors in one cohort, at any threshold. Totals include failed comparisons.
class Roc {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): so that a loop over `siblings` can name this type.
  Roc(const mb_roc* roc) : roc_(roc) {}

  std::uint64_t mated() const { return roc_->mated; }
  std::uint64_t non_mated() const { return roc_->non_mated; }
  std::uint64_t failed_mated() const { return roc_->failed_mated; }
  std::uint64_t failed_non_mated() const { return roc_->failed_non_mated; }
  /// Null if there are pairs of both kinds; otherwise a note on which is missing.
  const char* missing_class() const {
    if (mated() == 0) return no_mated_pairs;
    return non_mated() == 0 ? no_non_mated_pairs : nullptr;
  }

  /// The lowest observed score accepted when floor(fmr x non_mated) false matches are allowed; NaN if none.
  double threshold_for(Rate fmr) const { return roc_->threshold_for(roc_->context, fmr); }
  OperatingPoint at(double threshold) const {
    const mb_errors errors = roc_->at(roc_->context, threshold);
    return {threshold, errors.false_matches, errors.false_non_matches, mated(), non_mated()};
  }
  /// The point at the threshold that gives `fmr` on `source`.
  OperatingPoint at_fmr(Rate fmr, const Roc& source) const {
    if (source.non_mated() == 0) return {.why_undefined = "no non-mated pairs to set a threshold on"};
    return at(source.threshold_for(fmr));
  }
  /// The distinct mated scores, most alike first. Needs MB_NEEDS_STEPS.
  std::span<const mb_step> steps() const {
    std::size_t count = 0;
    const mb_step* first = roc_->steps(roc_->context, &count);
    return {first, count};
  }

 private:
  const mb_roc* roc_;
};

/// What a metric is shown; see mb_evidence.
class Evidence {
 public:
  explicit Evidence(const mb_evidence& raw)
      : roc(raw.roc),
        threshold_source(raw.threshold_source),
        sign(raw.sign),
        decision_threshold(raw.decision_threshold),
        siblings(raw.siblings, raw.sibling_count),
        searches(raw.searches.items, raw.searches.count),
        threshold_searches(raw.threshold_searches.items, raw.threshold_searches.count),
        excerpt(raw.excerpt),
        raw_(&raw) {
    if (!MB_HAS(raw_, threshold_qualities)) return;
    mated_mean = raw.mated_mean;
    non_mated_mean = raw.non_mated_mean;
    qualities = {raw.qualities.items, raw.qualities.count};
    threshold_qualities = {raw.threshold_qualities.items, raw.threshold_qualities.count};
  }

  /// Of the mated references of `searches[search]`; see mb_ranking. Needs MB_NEEDS_RANKINGS.
  std::span<const std::uint32_t> ranks(std::size_t search) const {
    if (!MB_HAS(raw_, rankings)) throw Refusal("this metric needs a later release of matchbench");
    return {raw_->rankings[search].ranks, raw_->rankings[search].count};
  }

  /// False in a replicate, where working out a series would be wasted.
  bool takes_series() const { return raw_->series != nullptr; }
  /// Records points for the report to draw. `x` and `y` are equally long.
  void series(const char* name, std::span<const double> x, std::span<const double> y) const {
    if (takes_series()) raw_->series(raw_->series_context, name, x.data(), y.data(), x.size());
  }

  Roc roc, threshold_source;
  double sign, decision_threshold;
  std::span<const mb_roc* const> siblings;  ///< Read them as `for (const mb::Roc cohort : seen.siblings)`.
  std::span<const mb_search> searches, threshold_searches;
  const mb_excerpt* excerpt;
  double mated_mean = nan, non_mated_mean = nan;
  std::span<const mb_quality_step> qualities, threshold_qualities;

 private:
  const mb_evidence* raw_;
};

/// What a metric's optional `needs() const` returns. The spans point into the metric.
struct Needs {
  std::uint32_t flags = 0;  ///< MB_NEEDS_ constants.
  std::uint32_t max_rank = 0;
  std::span<const Rate> fmrs{};
  std::span<const double> thresholds{};
  std::span<const mb_output> outputs{};  ///< Only for a metric that fills a span of figures.
};

/// A base for metrics of yes-or-no decisions: they are taken at the `threshold` option if it is given,
/// and otherwise at the system's own, such as the cut that `same` makes in a rating scale.
class DecisionMetric {
 public:
  static constexpr std::array options{number_option(
      "threshold", "the least alike score or rating that means \"same\"; by default the system's own",
      unset)};
  static constexpr mb_output hit_rate = proportion_output("hit_rate", MB_OUTPUT_OF_MATED);
  static constexpr mb_output false_alarm_rate = proportion_output("false_alarm_rate", MB_OUTPUT_OF_NON_MATED);

  static void describe_rates(const Describer& about) {
    about.output({.name = hit_rate.name,
                  .meaning = "how often the same person is called the same",
                  .role = Role::success_rate});
    about.output({.name = false_alarm_rate.name,
                  .label = "false-alarm rate",
                  .meaning = "how often different people are called the same",
                  .role = Role::error_rate});
  }

  explicit DecisionMetric(const Settings& settings)
      : threshold_(settings.has("threshold") ? settings.number("threshold") : nan) {}

  Needs needs() const {
    if (std::isnan(threshold_)) return {.flags = MB_NEEDS_DECISION_THRESHOLD};
    return {.thresholds = {&threshold_, 1}};
  }

  OperatingPoint decisions(const Evidence& seen) const {
    const double threshold = std::isnan(threshold_) ? seen.decision_threshold : threshold_;
    if (std::isnan(threshold))
      return {.why_undefined = "the system has no threshold of its own: set `threshold`"};
    return seen.roc.at(threshold);
  }

 private:
  double threshold_;
};

namespace detail {

template <class Plugin>
concept ReturnsFigures = requires(const Plugin& metric, const Evidence& seen) {
  metric.evaluate(seen);
};
template <class Plugin>
concept FillsFigures = requires(const Plugin& metric, const Evidence& seen, std::span<Figure> figures) {
  metric.evaluate(seen, figures);
};

template <class Metric>
requires ReturnsFigures<Metric> || FillsFigures<Metric>
struct Binding<Metric> {
  static Needs needs_of(const Metric& metric) {
    Needs needs;
    if constexpr (requires { metric.needs(); }) needs = metric.needs();
    if constexpr (requires { Metric::outputs; }) {
      needs.outputs = Metric::outputs;
    } else if constexpr (ReturnsFigures<Metric>) {
      needs.outputs = decltype(metric.evaluate(std::declval<const Evidence&>()))::outputs;
    }
    return needs;
  }

  static void needs(const void* self, mb_needs* out) {
    const Needs all = needs_of(*static_cast<const Metric*>(self));
    out->flags = all.flags;
    out->max_rank = all.max_rank;
    out->outputs = all.outputs.data();
    out->output_count = all.outputs.size();
    out->fmrs = all.fmrs.data();
    out->fmr_count = all.fmrs.size();
    out->thresholds = all.thresholds.data();
    out->threshold_count = all.thresholds.size();
  }

  /// A metric that says nothing itself is described by the type that it returns.
  static void describe(const void* self, const mb_describer* out) {
    const auto& metric = *static_cast<const Metric*>(self);
    const Describer about(*out);
    mb_message ignored;
    guarded(&ignored, [&] {
      if constexpr (requires { metric.describe(about); }) {
        metric.describe(about);
      } else if constexpr (requires(const Evidence& seen) { metric.evaluate(seen).describe(about); }) {
        decltype(metric.evaluate(std::declval<const Evidence&>()))::describe(about);
      }
    });
  }

  template <class Result>
  static void store(const Result& result, mb_figure* figures) {
    if constexpr (std::is_convertible_v<Result, Figure>) {
      static_assert(Metric::outputs.size() == 1, "return one figure for each output");
      *figures = Figure(result);
    } else if constexpr (requires { result.figures(); }) {
      std::ranges::copy(result.figures(), figures);
    } else {
      static_assert(Metric::outputs.size() == std::tuple_size_v<Result>, "return one figure for each output");
      std::ranges::copy(result, figures);
    }
  }

  static mb_status evaluate(const void* self, const mb_evidence* evidence, mb_figure* figures,
                            mb_message* message) {
    return guarded(message, [&] {
      const auto& metric = *static_cast<const Metric*>(self);
      if constexpr (ReturnsFigures<Metric>) {
        store(metric.evaluate(Evidence(*evidence)), figures);
      } else {
        thread_local std::vector<Figure> filled;
        filled.assign(needs_of(metric).outputs.size(), Figure());
        metric.evaluate(Evidence(*evidence), std::span(filled));
        std::ranges::copy(filled, figures);
      }
    });
  }

  static constexpr decltype(mb_metric::transform) transform() {
    if constexpr (requires(const Metric& metric, std::span<double> scores) {
                    metric.transform(true, scores);
                  }) {
      return [](const void* self, std::uint32_t mated, double* scores, std::size_t count) noexcept {
        static_cast<const Metric*>(self)->transform(mated != 0, std::span(scores, count));
      };
    } else {
      return nullptr;
    }
  }

  static constexpr decltype(mb_metric::from_rates) from_rates() {
    if constexpr (requires { &Metric::from_rates; }) {
      return [](const void* self, const ErrorRates* cohorts, std::size_t count, mb_figure* figures) noexcept {
        store(static_cast<const Metric*>(self)->from_rates(std::span(cohorts, count)), figures);
      };
    } else {
      return nullptr;
    }
  }

  static constexpr std::uint32_t kind = MB_KIND_METRIC;
  static constexpr mb_metric calls{sizeof(mb_metric), needs, evaluate, describe, transform(), from_rates()};
};

}  // namespace detail
}  // namespace mb
