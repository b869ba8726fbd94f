#include <ranges>
#include <vector>

#include "detection_cost.hpp"
#include "softplus.hpp"

namespace detection {

class Cllr {
 public:
  static constexpr auto name = "cllr";
  static constexpr auto help = R"(Cost of log-likelihood ratios, and the least cost after calibration

`cllr` is half the sum of two means: log2(1 + 1/LR) over the mated pairs, and log2(1 + LR) over
the non-mated ones (Brümmer and du Preez, "Application-independent evaluation of speaker
detection"). A comparison that failed is no evidence either way, so its ratio is 1.

`min_cllr` is the same after the best rising function of the scores, which gives tied scores one
ratio. A distance gets only this output. The function is fitted on the cohort itself, so in a
small cohort `min_cllr` is too low and `calibration_loss`, the difference of the two, is too high.
Neither is searched for gaps between cohorts.)";
  static constexpr std::array options{base_option};
  static constexpr std::array outputs{mb::ratio_output("cllr", mb::Better::lower),
                                      mb::number_output("min_cllr", mb::Better::neither, 0, 1),
                                      mb::number_output("calibration_loss", mb::Better::neither, 0)};

  explicit Cllr(const mb::Settings& settings) : log_of_base_(log_of_base(settings)) {}

  static mb::Needs needs() { return {.flags = MB_NEEDS_STEPS | MB_NEEDS_MEANS}; }

  static void describe(const mb::Describer& about) {
    about.heading("likelihood ratios");
    about.output({.name = "cllr",
                  .label = "Cllr",
                  .long_label = "log-likelihood-ratio cost",
                  .meaning =
                      "how misleading the likelihood ratios are, where 0 is perfect and 1 is no better "
                      "than ignoring them"});
    about.output({.name = "min_cllr",
                  .label = "minCllr",
                  .long_label = "least log-likelihood-ratio cost",
                  .meaning = "the Cllr that the scores would have if they were perfectly calibrated"});
    about.output({.name = "calibration_loss",
                  .label = "calibration loss",
                  .meaning = "how much of Cllr comes from ratios that overstate or understate the evidence"});
    about.series({.name = "calibration",
                  .title = "Calibration",
                  .explanation =
                      "The likelihood ratio that a system states, against the one that its pairs bear "
                      "out. On the diagonal they agree. Below it, the system overstates the evidence "
                      "that two samples are of the same person.",
                  .x = {"Stated likelihood ratio (log10)"},
                  .y = {"Observed likelihood ratio (log10)"},
                  .mark = mb::Mark::against_diagonal});
  }

  void transform(bool mated, std::span<double> scores) const {
    softplus(scores, mated ? -log_of_base_ : log_of_base_);
  }

  std::array<mb::Figure, 3> evaluate(const mb::Evidence& seen) const {
    if (const char* reason = seen.roc.missing_class())
      return {mb::undefined(reason), mb::undefined(reason), mb::undefined(reason)};
    thread_local std::vector<Pool> pools;
    pool_adjacent_violators(seen.roc, pools);
    const auto mated = static_cast<double>(seen.roc.mated());
    const auto non_mated = static_cast<double>(seen.roc.non_mated());
    const auto cost = [&](const Pool& pool) {
      const double one = pool.mated / mated;
      const double other = pool.non_mated / non_mated;
      return one == 0 || other == 0 ? 0 : one * std::log1p(other / one) + other * std::log1p(one / other);
    };
    // Failures keep their ratio of 1.
    const double failed = static_cast<double>(seen.roc.failed_mated()) / mated +
                          static_cast<double>(seen.roc.failed_non_mated()) / non_mated;
    double least = failed * std::numbers::ln2;
    for (const Pool& pool : pools) least += cost(pool);
    least /= 2 * std::numbers::ln2;
    const char* note = failed > 0 ? "a failed comparison counts as a likelihood ratio of 1" : nullptr;
    if (seen.sign < 0)
      return {mb::undefined(distances_are_no_ratios), {least, note}, mb::undefined(distances_are_no_ratios)};
    if (seen.takes_series()) record_curve(seen, pools, non_mated / mated);
    const double cllr = (seen.mated_mean / 2 + seen.non_mated_mean / 2) / std::numbers::ln2;
    return {mb::Figure(cllr, note), {least, note}, std::max(cllr - least, 0.0)};
  }

 private:
  /// Pairs that calibration gives one ratio, with the range of the mated scores among them.
  struct Pool {
    double mated, non_mated;
    double highest = mb::nan, lowest = mb::nan;
  };

  /// From the most alike down, the pools' shares of mated pairs fall. Tied scores are never parted. The
  /// non-mated pairs below every mated one cost nothing, and are left out.
  static void pool_adjacent_violators(const mb::Roc& roc, std::vector<Pool>& pools) {
    pools.clear();
    std::uint64_t passed = 0;
    for (const mb_step& step : roc.steps()) {
      // The non-mated pairs since the last step violate the order at once, so they start in this one's pool.
      const std::uint64_t through = step.non_mated_above + step.non_mated_tied;
      Pool pool{static_cast<double>(step.mated), static_cast<double>(through - passed), step.threshold,
                step.threshold};
      passed = through;
      for (; !pools.empty() && pools.back().mated * pool.non_mated <= pool.mated * pools.back().non_mated;
           pools.pop_back()) {
        pool = {pool.mated + pools.back().mated, pool.non_mated + pools.back().non_mated,
                pools.back().highest, pool.lowest};
      }
      pools.push_back(pool);
    }
  }

  void record_curve(const mb::Evidence& seen, std::span<const Pool> pools, double odds_against) const {
    std::vector<double> stated;
    std::vector<double> observed;
    for (const Pool& pool : std::views::reverse(pools)) {
      if (pool.non_mated == 0) continue;
      for (const double score : {pool.lowest, pool.highest}) {
        stated.push_back(score * log_of_base_ / std::numbers::ln10);
        observed.push_back(std::log10(odds_against * pool.mated / pool.non_mated));
      }
    }
    seen.series("calibration", stated, observed);
  }

  double log_of_base_;
};

}  // namespace detection

MATCHBENCH_PLUGINS(detection::Cllr)
