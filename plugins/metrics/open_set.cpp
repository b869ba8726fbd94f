#include <cstdio>
#include <optional>

#include "matchbench/errors.hpp"
#include "searches.hpp"

namespace identification {

class OpenSet {
 public:
  static constexpr auto name = "open_set";
  static constexpr auto help = R"(FNIR and FPIR, at a target FPIR or at a threshold

FPIR is the share of searches without a mate whose best score is accepted. FNIR is the share of
searches with one whose mate is rejected, or is not among the first `rank`. The threshold for a
target FPIR follows the rule for a target FMR, and `threshold_from` applies.)";
  static constexpr std::array options{
      mb::rate_option("fpir", "largest allowed false positive identification rate", mb::unset),
      mb::number_option("threshold", "a threshold in place of `fpir`, in the system's own units", mb::unset),
      mb::integer_option("rank", "how many candidates are looked at", "1", 1, deepest_rank)};
  static constexpr std::array outputs{
      mb::proportion_output("fnir", MB_OUTPUT_OF_MATED_SEARCHES, mb::Better::lower),
      mb::proportion_output("fnir_any_rank", MB_OUTPUT_OF_MATED_SEARCHES),
      mb::proportion_output("fpir", MB_OUTPUT_OF_NON_MATED_SEARCHES),
      mb_output{"threshold", MB_OUTPUT_COUNT, 0, -mb::infinity, mb::infinity},
      mb::count_output("misses"),
      mb::count_output("searches"),
      mb::count_output("false_positives"),
      mb::count_output("searches_without_mate")};

  explicit OpenSet(const mb::Settings& settings)
      : rank_(static_cast<std::uint32_t>(settings.integer("rank"))) {
    if (settings.has("fpir") == settings.has("threshold"))
      throw mb::Refusal("give either `fpir` or `threshold`");
    if (settings.has("fpir")) {
      target_ = settings.rate("fpir");
    } else {
      threshold_ = settings.number("threshold");
    }
  }

  mb::Needs needs() const {
    return {.flags = MB_NEEDS_SEARCHES, .max_rank = rank_, .thresholds = {&threshold_, target_ ? 0U : 1U}};
  }

  void describe(const mb::Describer& about) const {
    std::array<char, 64> condition{};
    if (target_)
      std::snprintf(condition.data(), condition.size(), "at FPIR %g%%", 100 * mb::to_double(*target_));
    about.heading("open-set identification", condition.data());
    const std::string label = rank_ == 1 ? "FNIR" : "rank-" + std::to_string(rank_) + " FNIR";
    about.output({.name = "fnir",
                  .label = label.c_str(),
                  .long_label = "false negative identification rate",
                  .meaning = "how often a search misses a person who is enrolled",
                  .role = mb::Role::error_rate,
                  .events = "misses",
                  .trials = "searches",
                  .by_rank = true});
    about.output({.name = "fnir_any_rank", .label = "FNIR at any rank", .role = mb::Role::error_rate});
    about.output({.name = "fpir",
                  .label = "FPIR",
                  .long_label = "false positive identification rate",
                  .meaning = "how often a search finds someone for a person who is not enrolled",
                  .role = mb::Role::error_rate,
                  .events = "false_positives",
                  .trials = "searches_without_mate"});
    about.output({.name = "threshold", .role = mb::Role::threshold});
  }

  std::array<mb::Figure, outputs.size()> evaluate(const mb::Evidence& seen) const {
    std::array<mb::Figure, outputs.size()> figures;
    double least = seen.sign * threshold_;
    const char* note = nullptr;
    if (target_) {
      const Searches source(seen.threshold_searches);
      const auto total = count(source.non_mated);
      if (total == 0) {
        figures.fill(mb::undefined("every probe has a mate in the gallery, so no threshold can be set"));
        return figures;
      }
      const auto allowed = mb::allowed(*target_, total);
      least = least_accepted(source, allowed);
      if (allowed < mb::steady_errors) note = "the threshold rests on fewer than 30 false positives";
    }
    const Searches searches(seen.searches);
    const auto mated = count(searches.mated);
    const auto non_mated = count(searches.non_mated);
    const auto accepted = count(searches.mated, [&](const auto& s) { return s.mate_score >= least; });
    const auto hits =
        count(searches.mated, [&](const auto& s) { return s.mate_score >= least && s.rank <= rank_; });
    const auto alarms = count(searches.non_mated, [&](const auto& s) { return s.non_mate_score >= least; });
    figures = {mb::share(mated - hits, mated, no_mated_searches),
               mb::share(mated - accepted, mated, no_mated_searches),
               mb::share(alarms, non_mated, "every probe has a mate in the gallery"),
               std::isnan(least) ? mb::undefined("nothing is accepted") : seen.sign * least,
               static_cast<double>(mated - hits),
               static_cast<double>(mated),
               static_cast<double>(alarms),
               static_cast<double>(non_mated)};
    for (mb::Figure& rate : std::span(figures).first<3>()) {
      if (rate.note == nullptr) rate.note = note;
    }
    return figures;
  }

 private:
  /// The lowest observed score above that of the first search without a mate that must be rejected.
  static double least_accepted(const Searches& source, std::uint64_t allowed) {
    double rejected = mb::nan;
    for (const mb_search& search : source.non_mated) {
      if (search.weight > allowed) {
        rejected = search.non_mate_score;
        break;
      }
      allowed -= search.weight;
    }
    double least = mb::nan;
    const auto consider = [&](const mb_search& search, double score) {
      if (search.weight == 0 || std::isnan(score) || score <= rejected || score >= least) return;
      least = score;
    };
    for (const mb_search& search : source.mated) consider(search, search.mate_score);
    for (const mb_search& search : source.non_mated) consider(search, search.non_mate_score);
    return least;
  }

  std::uint32_t rank_;
  std::optional<mb::Rate> target_;
  double threshold_ = mb::nan;
};

}  // namespace identification

MATCHBENCH_PLUGINS(identification::OpenSet)
