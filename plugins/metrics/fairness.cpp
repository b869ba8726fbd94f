#include <optional>

#include "matchbench/metric.hpp"

namespace {

/// How one error rate differs across cohorts.
struct Spread {
  mb::Figure gap, ratio, gini, worst_over_mean;
};

Spread spread_of(std::span<const mb::ErrorRates> cohorts, double mb::ErrorRates::*rate) {
  thread_local std::vector<double> rates;
  rates.clear();
  for (const mb::ErrorRates& cohort : cohorts) {
    if (!std::isnan(cohort.*rate)) rates.push_back(cohort.*rate);
  }
  if (rates.size() < 2) {
    const mb::Figure none = mb::undefined("fewer than two cohorts have this rate");
    return {none, none, none, none};
  }
  std::ranges::sort(rates);
  const auto count = static_cast<double>(rates.size());
  double sum = 0;
  double log_sum = 0;
  double differences = 0;  // Over unordered pairs of cohorts.
  for (std::size_t i = 0; i < rates.size(); ++i) {
    differences += static_cast<double>(i) * rates[i] - sum;
    sum += rates[i];
    log_sum += std::log(rates[i] / rates.back());
  }
  const char* note =
      rates.size() == cohorts.size() ? nullptr : "leaves out cohorts that lack mated or non-mated pairs";
  const auto unless_zero = [&](double divisor, double value) {
    return divisor > 0 ? mb::Figure(value, note)
                       : mb::undefined("a cohort's rate is zero, so a ratio is undefined");
  };
  return {{rates.back() - rates.front(), note},
          unless_zero(rates.front(), rates.back() / rates.front()),
          unless_zero(sum, std::max(differences, 0.0) / ((count - 1) * sum)),
          unless_zero(rates.front(), std::exp(-log_sum / count))};
}

class Fairness {
 public:
  static constexpr auto name = "fairness";
  static constexpr auto help = R"(Gaps in FMR and FNMR across cohorts: FDR, inequity rate, GARBE and others

It applies one threshold to the n cohorts of each grouping, and reports under a cohort such as
`race=*`. With a for `weight`:

- `fmr_gap` and `fnmr_gap` are the highest cohort's rate minus the lowest's.
- `fdr` is 1 - a x `fmr_gap` - (1 - a) x `fnmr_gap`.
- `inequity_rate` is (highest / lowest FMR)^a x (highest / lowest FNMR)^(1 - a).
- `garbe` is a G(FMR) + (1 - a) G(FNMR), where G is the Gini coefficient times n / (n - 1).
- `worst_fmr_ratio` and `worst_fnmr_ratio` are the highest rate over the geometric mean.

A zero rate makes a ratio undefined. A cohort that lacks one kind of pair is left out of that
rate, with a note.

Chance alone makes cohorts differ, so these values lean towards unfairness, the more so with many
small cohorts or few errors. Read the interval, which allows for that: it spans the values that
the cohorts' own intervals allow, after Bonferroni's correction for n - 1 gaps. It is cautious,
and the findings test a gap more sharply.)";
  static constexpr std::array options{
      mb::rate_option("fmr", "sets the threshold to meet this FMR on all pairs", mb::unset),
      mb::number_option("threshold", "a threshold in place of `fmr`, in the system's own units", mb::unset),
      mb::number_option("weight", "the weight of FMR; FNMR has the rest", "0.5", 0, 1)};
  static constexpr std::array outputs{mb::number_output("fdr", mb::Better::higher, 0, 1),
                                      mb::ratio_output("inequity_rate", mb::Better::lower, 1),
                                      mb::number_output("garbe", mb::Better::lower, 0, 1),
                                      mb::number_output("fmr_gap", mb::Better::lower, 0, 1),
                                      mb::number_output("fnmr_gap", mb::Better::lower, 0, 1),
                                      mb::ratio_output("worst_fmr_ratio", mb::Better::lower, 1),
                                      mb::ratio_output("worst_fnmr_ratio", mb::Better::lower, 1)};

  explicit Fairness(const mb::Settings& settings) : weight_(settings.number("weight")) {
    if (settings.has("fmr") == settings.has("threshold")) {
      throw mb::Refusal("give one of the options `fmr` and `threshold`");
    }
    if (settings.has("fmr")) {
      target_ = settings.rate("fmr");
    } else {
      threshold_ = settings.number("threshold");
    }
  }

  mb::Needs needs() const {
    if (target_) return {.flags = MB_NEEDS_SIBLINGS, .fmrs = {&*target_, 1}};
    return {.flags = MB_NEEDS_SIBLINGS, .thresholds = {&threshold_, 1}};
  }

  static void describe(const mb::Describer& about) {
    about.heading("fairness");
    about.output({.name = "fdr",
                  .label = "FDR",
                  .long_label = "fairness discrepancy rate",
                  .meaning = "one less the weighted gaps in FMR and FNMR, where 1 means equal cohorts"});
    about.output(
        {.name = "inequity_rate",
         .meaning =
             "the weighted ratios of the highest to the lowest FMR and FNMR, where 1 means equal cohorts"});
    about.output({.name = "garbe",
                  .label = "GARBE",
                  .long_label = "Gini aggregation rate for biometric equitability",
                  .meaning = "how unevenly FMR and FNMR are spread, where 0 means equal cohorts"});
    about.output({.name = "fmr_gap", .label = "FMR gap", .unit = mb::Unit::percent});
    about.output({.name = "fnmr_gap", .label = "FNMR gap", .unit = mb::Unit::percent});
    about.output({.name = "worst_fmr_ratio", .label = "worst FMR ratio"});
    about.output({.name = "worst_fnmr_ratio", .label = "worst FNMR ratio"});
  }

  std::array<mb::Figure, outputs.size()> evaluate(const mb::Evidence& seen) const {
    thread_local std::vector<mb::ErrorRates> cohorts;
    cohorts.assign(seen.siblings.size(), {mb::nan, mb::nan});
    if (!target_ || seen.threshold_source.non_mated() > 0) {
      const double threshold = target_ ? seen.threshold_source.threshold_for(*target_) : threshold_;
      std::ranges::transform(seen.siblings, cohorts.begin(), [&](mb::Roc cohort) -> mb::ErrorRates {
        const mb::OperatingPoint point = cohort.at(threshold);
        return {point.fmr().value, point.fnmr().value};
      });
    }
    return from_rates(cohorts);
  }

  std::array<mb::Figure, outputs.size()> from_rates(std::span<const mb::ErrorRates> cohorts) const {
    const Spread fmr = spread_of(cohorts, &mb::ErrorRates::fmr);
    const Spread fnmr = spread_of(cohorts, &mb::ErrorRates::fnmr);
    return {blend(fmr.gap, fnmr.gap, [&](double x, double y) { return 1 - weight_ * x - (1 - weight_) * y; }),
            blend(fmr.ratio, fnmr.ratio,
                  [&](double x, double y) { return std::pow(x, weight_) * std::pow(y, 1 - weight_); }),
            blend(fmr.gini, fnmr.gini, [&](double x, double y) { return weight_ * x + (1 - weight_) * y; }),
            fmr.gap,
            fnmr.gap,
            fmr.worst_over_mean,
            fnmr.worst_over_mean};
  }

 private:
  /// A part that has no weight may be undefined.
  template <class Formula>
  mb::Figure blend(mb::Figure of_fmr, mb::Figure of_fnmr, const Formula& formula) const {
    if (weight_ == 0) of_fmr = 1;
    if (weight_ == 1) of_fnmr = 1;
    if (std::isnan(of_fmr.value)) return of_fmr;
    if (std::isnan(of_fnmr.value)) return of_fnmr;
    return {formula(of_fmr.value, of_fnmr.value), of_fmr.note != nullptr ? of_fmr.note : of_fnmr.note};
  }

  double weight_;
  std::optional<mb::Rate> target_;
  double threshold_ = mb::nan;
};

}  // namespace

MATCHBENCH_PLUGINS(Fairness)
